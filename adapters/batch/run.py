"""From inputs to an output, through the workers."""

import logging
import sys
import time
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from ...pipeline.files import check_replaceable, check_worth_replacing, is_stream, open_output
from ...pipeline.progress import progress
from .job import BatchOptions, Chunk, MakeWork, Mapper, chunked, perform

if TYPE_CHECKING:
    from ..formats import ReadOptions
    from .inputs import Input

log = logging.getLogger(__name__)

_QUIET_SECONDS = 1.0  # short runs do not even import the progress bar


class _Tally:
    """Reports bad utterances and progress as results come in."""

    def __init__(self, *, show_progress: bool) -> None:
        self.utterances = self.failures = 0
        self._show_from = time.monotonic() + (_QUIET_SECONDS if show_progress else float("inf"))
        self._bar: Any = None

    def add(self, utterances: int, errors: list[str]) -> None:
        self.utterances += utterances
        self.failures += len(errors)
        if self._bar is None and time.monotonic() > self._show_from:
            self._bar = progress((), "utterances")
            self._bar.n = self._bar.last_print_n = self.utterances - utterances
        if self._bar is not None:
            self._bar.update(utterances)
        for error in errors:
            if self._bar is not None and sys.stderr.isatty():
                self._bar.clear()
            log.error("%s", error)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def run_batch(
    inputs: Sequence[str], reading: "ReadOptions", make_work: MakeWork, options: BatchOptions
) -> int:
    """Write what the work makes of every utterance, in input order, and give the exit status.

    `make_work` is called once in each worker. It must pickle, as a module's function or a
    `partial` of one does, and hold every option that affects the output.
    """
    from ..formats import read
    from .inputs import examine

    examined = [examine(given) for given in inputs]
    output = None if options.output in (None, Path("-")) else options.output
    check_replaceable("--output", output, (path for each in examined for path in each.opened))
    to_file = output is not None and not is_stream(output)
    live = not to_file and any(each.live for each in examined)
    tally = _Tally(show_progress=not live and bool(output or not sys.stdout.isatty()))
    with ExitStack() as stack:
        stack.callback(tally.close)
        mapper = stack.enter_context(_workers(make_work, options))
        if output and to_file and len(inputs) > 1:
            _write_resumably(examined, reading, make_work, output, mapper, tally)
        else:
            write = partial(_write, stack.enter_context(open_output(output)), mapper, tally)
            if live:
                from .live import follow

                follow(read(inputs, reading), write)
            else:
                write(chunked(read(inputs, reading)))
            check_worth_replacing(output, tally.utterances, tally.failures)
    if tally.failures:
        log.error("%d of %d utterances failed", tally.failures, tally.utterances)
    return 1 if tally.failures else 0


def _workers(make_work: MakeWork, options: BatchOptions) -> AbstractContextManager[Mapper]:
    if not options.ray and options.jobs in (None, 1):
        work = make_work()
        return nullcontext(lambda chunks: (perform(work, chunk) for chunk in chunks))
    from .workers import process_pool, ray_cluster

    if options.ray:
        return ray_cluster(make_work, options.ray, options.jobs)
    return process_pool(make_work, options.jobs or 1)


def _write(stream: BinaryIO, mapper: Mapper, tally: _Tally, chunks: Iterable[Chunk]) -> None:
    for result in mapper(chunks):
        stream.write(result.output)
        stream.flush()
        tally.add(result.utterances, result.errors)


def _write_resumably(
    inputs: Sequence["Input"],
    reading: "ReadOptions",
    make_work: MakeWork,
    output: Path,
    mapper: Mapper,
    tally: _Tally,
) -> None:
    from ..formats import read
    from .fingerprint import input_key, job_key
    from .journal import open_journal

    job = job_key((reading, make_work))
    keys = [input_key(job, each.given, each.files) for each in inputs]
    with open_journal(output) as journal:
        finished = [key for key in keys if journal.has(key)]
        if finished:
            log.info("resuming: %d of %d inputs were finished before", len(finished), len(keys))
        for key in finished:
            for utterances, errors in journal.outcomes(key):
                tally.add(utterances, errors)
        to_do = {key: i.given for key, i in zip(keys, inputs, strict=True) if not journal.has(key)}
        order = deque(to_do)
        chunks = (chunk for given in to_do.values() for chunk in chunked(read([given], reading)))
        for result in mapper(chunks):
            journal.add(order.popleft() if result.ends_input else order[0], result)
            tally.add(result.utterances, result.errors)
        with open_output(output) as stream:
            for key in keys:
                stream.writelines(journal.outputs(key))
            if tally.failures == tally.utterances:
                journal.clear()  # there is nothing to resume
            check_worth_replacing(output, tally.utterances, tally.failures)
