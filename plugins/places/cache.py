"""A list's index is built once and then opened from the user's cache folder."""

import hashlib
import logging
import os
import shutil
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import platformdirs

from ...pipeline.errors import InputError, ModelError
from ...pipeline.place_list import read_places
from ...pipeline.progress import progress
from ...pipeline.protocols import Normalizer, Phonemizer
from .index import PlaceIndex

log = logging.getLogger(__name__)
_ORIGIN = "origin"


def open_index(
    path: Path, encoding: str | None, normalizer: Normalizer, phonemizer: Phonemizer
) -> PlaceIndex:
    def build() -> PlaceIndex:
        places = progress(read_places(path, encoding), f"indexing {path.name}")
        return PlaceIndex.build(places, normalizer, phonemizer)

    if not path.is_file():  # a pipe can be read only once, and a missing file is reported
        return build()
    spelling = type(normalizer).__name__, getattr(normalizer, "fingerprint", "")
    recipe = f"{spelling} {phonemizer.fingerprint}"
    # One folder a list, so that each edit replaces the old index instead of adding to the disk.
    slot = hashlib.sha256(os.fsencode(f"{path.resolve()} {recipe}")).hexdigest()[:32]
    root = os.environ.get("MALGIL_CACHE") or platformdirs.user_cache_dir("malgil")
    folder = Path(root, "places", slot)
    source = f"{_digest(path)} {encoding} {version('malgil')}"
    with suppress(ModelError):
        return PlaceIndex.load(folder, source)
    index = build()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / _ORIGIN).write_bytes(os.fsencode(path.resolve()))
        index.save(folder, source)
        _forget_deleted_lists(folder.parent)
    except (OSError, InputError) as error:
        log.warning("the index of %s is not kept (%s); set MALGIL_CACHE to a folder", path, error)
    return index


def _forget_deleted_lists(root: Path) -> None:
    for origin in root.glob(f"*/{_ORIGIN}"):
        with suppress(OSError):
            if not Path(os.fsdecode(origin.read_bytes())).exists():
                shutil.rmtree(origin.parent)


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
