"""A small job for the tests of the batch runner: `python batch_job.py INPUT... [options]`."""

import logging
import os
import signal
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import cyclopts

from malgil.adapters.batch import BatchOptions, run_batch
from malgil.adapters.formats import ReadOptions
from malgil.pipeline.errors import MalgilError
from malgil.pipeline.search import best_text


def make_work(suffix: Path | None):
    ending = suffix.read_text() if suffix else ""

    def work(utterances):
        lines = []
        for utterance in utterances:
            text = best_text(utterance.lattice)
            if text == os.environ.get("DIE_ON"):
                os.kill(os.getpid(), signal.SIGKILL)
            if text == "refuse":
                raise MalgilError("the job refuses")
            if text == "bad":
                utterance.error = f"utterance {utterance.id} is bad"
            lines.append(f"{text}{ending}\n")
        if log := os.environ.get("WORK_LOG"):
            with Path(log).open("a") as stream:
                stream.writelines(f"{os.getpid()} {line}" for line in lines)
        return "".join(lines).encode()

    return work


def main(
    *inputs: Annotated[str, cyclopts.Parameter(allow_leading_hyphen=False)],
    suffix: Path | None = None,
    batch: BatchOptions = BatchOptions(),  # noqa: B008
):
    import batch_job  # so that workers find the function by its module's name

    logging.basicConfig(format="%(message)s", level=logging.INFO)
    try:
        job = partial(batch_job.make_work, suffix)
        sys.exit(run_batch(inputs or ["-"], ReadOptions(), job, batch))
    except MalgilError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    cyclopts.run(main)
