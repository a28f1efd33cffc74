"""Keys that change whenever an input, an option, a model or malgil itself does."""

import hashlib
import io
import os
import pickle
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ...pipeline.config import PIPELINE_FILE, Config, shipped_folder, shipped_names
from ...pipeline.errors import MalgilError

Stamp = tuple[str, int, int, int]
_DEPTHS = ("[!.]*", "[!._]*/[!.]*", "[!._]*/[!._]*/[!.]*")  # as deep as a model's folder goes


class _Names(pickle.Pickler):
    """Notes every string and path in what it pickles, since any of them may name a file."""

    def __init__(self, sink: io.BytesIO) -> None:
        super().__init__(sink)
        self.fast = True  # equal values give equal bytes, shared or not
        self.paths: set[Path] = set()

    def persistent_id(self, value: Any) -> str | None:
        if isinstance(value, Path) or (isinstance(value, str) and value):
            self.paths.add(Path(value))
        return str(value) if isinstance(value, Path) else None


def _stamp(path: Path) -> Stamp:
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def named_by(path: Path) -> list[Path]:
    """What a pipeline's YAML may name."""
    if not (path.suffix in (".yaml", ".yml") or os.path.isfile(path / PIPELINE_FILE)):  # noqa: PTH113
        return []
    try:
        return Config.find(path).paths_named()
    except MalgilError:
        return []


def _files(path: Path) -> Iterator[Path]:
    """A file itself, or those of a model's folder. Most strings name neither."""
    if os.path.isdir(path):  # noqa: PTH112 (unlike Path's, it takes any string)
        yield from (each for depth in _DEPTHS for each in path.glob(depth) if each.is_file())
    elif os.path.isfile(path):  # noqa: PTH113
        yield path


def job_key(recipe: object) -> bytes:
    """Covers the recipe's values, the files that they name, and the shipped models."""
    sink = io.BytesIO()
    names = _Names(sink)
    names.dump(recipe)
    paths = names.paths | {shipped_folder() / name for name in shipped_names()}
    paths |= {named for path in paths for named in named_by(path)}
    stamps = sorted({_stamp(file) for path in paths for file in _files(path)})
    return hashlib.sha256(sink.getvalue() + repr((version("malgil"), stamps)).encode()).digest()


def input_key(job: bytes, given: str, files: Sequence[Path]) -> str:
    """Without files that vouch for the input, the key will never match again."""
    stamp = sorted(map(_stamp, filter(os.path.isfile, files))) or os.urandom(16)
    return hashlib.sha256(job + repr((given, stamp)).encode()).hexdigest()
