"""The entry point: dispatches to a command, and turns failures into one line."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
from importlib.metadata import version

from cyclopts import App, Parameter

from ...pipeline.errors import MalgilError

app = App(
    name="malgil",
    help="Turn what a speech recogniser might have heard into what the driver meant.\n\n"
    'Example: malgil parse --text "잠실까지 가자"',
    version=lambda: version("malgil"),
    default_parameter=Parameter(negative_iterable=()),
    result_action="return_int_as_exit_code_else_zero",
    suppress_keyboard_interrupt=False,
)
train = App(
    name="train",
    help="Train a spotter, a language model, vectors or a whole domain.\n\n"
    "Example: malgil train spotter sentences.tsv --output my_model",
)
app.command(train)

for name in ("parse", "rescore", "tune", "normalize", "g2p", "serve", "listen", "convert"):
    app.command(f"{__package__}.{name}:{name}", name=name)
app.command(f"{__package__}.evaluate:evaluate", name="eval")
app.command(f"{__package__}.vectors:app", name="vectors")
for name in ("spotter", "lm", "vectors", "bilingual", "domain"):
    train.command(f"{__package__}.train_{name}:train_{name}", name=name)


def _load_what_is_listed(arguments: list[str]) -> None:
    """A command's summary is in its module, which is otherwise imported only to run it."""
    group, rest = (train, arguments[1:]) if arguments[:1] == ["train"] else (app, arguments)
    if not rest or rest[0] in group.help_flags:
        for name in group:
            _ = group[name]


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


class _Interrupter:
    """Makes a signal unwind as Ctrl-C does, so that scratch files and workers are cleared away."""

    received: int = signal.SIGINT

    def __call__(self, number: int, _frame: object) -> None:
        self.received = number
        raise KeyboardInterrupt


def main() -> int:
    # Start-up makes many objects and frees few; collecting among them costs a tenth of a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if sys.argv[1:2] != ["train"]:
        # An utterance's matrices are so small that BLAS threads only wait for each other.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.basicConfig(format="malgil: %(message)s")
    logging.getLogger("malgil").setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # for files' names
    interrupter = _Interrupter()
    if sys.argv[1:2] != ["serve"]:  # which first answers what it has received
        signal.signal(signal.SIGTERM, interrupter)
    try:
        _load_what_is_listed(sys.argv[1:])
        status: int = app()
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has what it wants. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 128 + interrupter.received
    except (MalgilError, OSError) as error:
        print(f"malgil: error: {_cause(error)}", file=sys.stderr)
        return 1
    return status
