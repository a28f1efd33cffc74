"""`malgil parse`."""

from functools import partial

from ...pipeline.errors import InputError
from ..batch import BatchOptions, Work, run_batch
from .options import PipelineOptions


def parse(
    *inputs: str,
    text: str | None = None,
    options: PipelineOptions = PipelineOptions(),
    batch: BatchOptions = BatchOptions(),
) -> int:
    """Print one frame, as a line of JSON, for each utterance.

    Example: malgil parse lat.1.gz --words words.txt --old-lm lm.arpa.gz --places poi.csv

    Parameters
    ----------
    inputs
        Lattices, n-best lists, a recogniser's JSON or sentences: paths, - for standard input
        (the default), or Kaldi's ark: and scp: specifiers.
    text
        One sentence to parse, in place of inputs.
    """
    if text is None:
        return run_batch(inputs or ["-"], options.read_options(), partial(_work, options), batch)
    if inputs or batch != BatchOptions():
        raise InputError("--text takes the place of inputs, and goes without --output or --jobs")
    print(options.load().parse(text).to_json())
    return 0


def _work(options: PipelineOptions) -> Work:
    pipeline = options.load().pipeline
    return lambda batch: "".join(f"{u.result().to_json()}\n" for u in pipeline.run(batch)).encode()
