"""`malgil parse`."""

from functools import partial

from ...pipeline.errors import InputError
from ...pipeline.files import open_output
from ..batch import BatchOptions, Work, run_batch
from .options import PipelineOptions, Text
from .outputs import check_output


def parse(
    *inputs: str,
    text: Text = None,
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
    check_output("--output", batch.output, options=options)
    if text is None:
        return run_batch(inputs or ["-"], options.read_options(), partial(_work, options), batch)
    if inputs or batch != BatchOptions(output=batch.output):
        raise InputError("--text takes the place of inputs, and goes without --jobs or --ray")
    frame = options.load().parse(text)
    with open_output(batch.output) as stream:
        stream.write(f"{frame.to_json()}\n".encode())
    return 0


def _work(options: PipelineOptions) -> Work:
    pipeline = options.load().pipeline
    return lambda batch: "".join(f"{u.result().to_json()}\n" for u in pipeline.run(batch)).encode()
