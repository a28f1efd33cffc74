"""Paying for compilation, imports and caches before the first driver does."""

import logging

import msgspec

from ...pipeline.errors import ConfigError, MissingExtra, ModelError
from ...pipeline.runner import Pipeline
from ..formats import ReadOptions
from . import jobs
from .routes import packaged
from .session import Session
from .settings import Limits

log = logging.getLogger(__name__)

_KALDI = "0 1 {0} 1,2,\n0 1 {1} 2,2,3_4\n1\n"
_SLF = "VERSION=1.0\nN=2 L=2\nI=0\nI=1\nJ=0 S=0 E=1 W={0} a=-1 l=-1\nJ=1 S=0 E=1 W={1} a=-2 l=-1\n"


def warm_up(pipeline: Pipeline, options: ReadOptions) -> None:
    """Parse the playground's examples, and a lattice in each compiled format."""
    by_language = msgspec.json.decode(packaged("playground/examples.json"))
    examples = by_language.get(pipeline.config.language) or by_language["en"]
    words = examples[0]["nbest"][0]["text"].split()
    messages = [
        *examples,
        {"text": "GS25 Tower 2.5km 10:30 3,000₩ 20℃"},  # normalizers build their tables lazily
        {"text": ""},
        *({"lattice": lattice.format(*words)} for lattice in (_KALDI, _SLF)),
    ]
    if options.table:  # the language model adapts to the decoder's table on its first lattice
        ids = list(options.table.ids.values())
        messages.append({"lattice": _KALDI.format(ids[len(ids) // 2], ids[len(ids) // 3])})
    session = Session(Limits(), options, None)
    for message in messages:
        data = msgspec.json.encode(message | {"type": "hypothesis", "trace": True})
        for job in session.receive(data, 0.0):
            assert isinstance(job, jobs.Job), job
            try:
                jobs.run(job, pipeline, Limits().max_arcs)
            except (ConfigError, MissingExtra, ModelError):
                raise
            except Exception as error:  # a stage that fails on these may serve its own domain
                log.warning("warming up failed with %r", error)
