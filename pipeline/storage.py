"""Model folders: `model.json` beside one safetensors file.

The arrays' file is named after its checksum and `model.json` is replaced last, so a folder
always holds one whole model, the old or the new, and other files in it are left alone.
"""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from .errors import InputError, ModelError
from .files import atomic_file, check_writable, remove_leftovers

MANIFEST = "model.json"
_ARRAYS = f"arrays-{'[0-9a-f]' * 8}.safetensors"
Arrays = dict[str, NDArray[Any]]


class _Manifest(msgspec.Struct):
    kind: str
    format_version: int
    checksum: int
    settings: dict[str, Any]

    @property
    def arrays_name(self) -> str:
        return f"arrays-{self.checksum:08x}.safetensors"


class Model(NamedTuple):
    settings: dict[str, Any]
    arrays: Arrays


def _checksum(settings: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> int:
    total = zlib.crc32(msgspec.json.encode(settings))
    for name in sorted(arrays):
        total = zlib.crc32(arrays[name].data, total)
    return total


def check_model_output(folder: Path, kind: str) -> None:
    """Fail now, and not after training, if a model of this kind cannot be saved in `folder`."""
    _refuse_loss(folder, kind)
    check_writable(folder)


def _refuse_loss(folder: Path, kind: str) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file; name a folder for the model")
    if not (folder / MANIFEST).exists():
        return
    try:
        found = model_kind(folder)
    except ModelError as error:
        if any(folder.glob(_ARRAYS)):  # one of ours, too damaged to be worth keeping
            return
        raise InputError(
            f"{folder}: its {MANIFEST} is not malgil's; name another folder"
        ) from error
    if found != kind:
        raise InputError(
            f"{folder}: holds a model of kind {found}, not {kind}; name another folder"
        )


def save_model(
    folder: Path,
    kind: str,
    version: int,
    settings: Mapping[str, Any],
    arrays: Mapping[str, NDArray[Any]],
) -> None:
    _refuse_loss(folder, kind)
    packed = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    plain = msgspec.json.decode(msgspec.json.encode(settings))
    manifest = _Manifest(kind, version, _checksum(plain, packed), plain)
    remove_leftovers(folder, _ARRAYS)
    with atomic_file(folder / manifest.arrays_name) as stream:
        stream.write(safetensors.numpy.save(packed))
    with atomic_file(folder / MANIFEST) as stream:
        stream.write(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    for stale in folder.glob(_ARRAYS):
        if stale.name != manifest.arrays_name:
            stale.unlink(missing_ok=True)


def _read_manifest(folder: Path) -> _Manifest:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Manifest)
    except OSError as error:
        raise ModelError(f"{folder}: not a model folder ({MANIFEST}: {error.strerror})") from error
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ModelError(f"{folder}: {MANIFEST} is damaged ({error})") from error


def model_files(folder: Path) -> list[Path]:
    return [folder / MANIFEST, *folder.glob(_ARRAYS)]


def model_kind(folder: Path) -> str:
    return _read_manifest(folder).kind


def load_model(folder: Path, kind: str, *versions: int) -> Model:
    """`versions` are those that the caller can read."""
    manifest = _read_manifest(folder)
    if manifest.kind != kind:
        raise ModelError(f"{folder}: holds a model of kind {manifest.kind}, not {kind}")
    if manifest.format_version not in versions:
        raise ModelError(
            f"{folder}: format version {manifest.format_version} is unknown to this release, "
            f"which reads version {' or '.join(map(str, versions))}"
        )
    try:
        arrays = safetensors.numpy.load_file(folder / manifest.arrays_name)
    except (OSError, safetensors.SafetensorError) as error:
        raise ModelError(f"{folder}: {manifest.arrays_name} is damaged ({error})") from error
    if _checksum(manifest.settings, arrays) != manifest.checksum:
        raise ModelError(f"{folder}: the model is damaged (its checksum does not match)")
    return Model(manifest.settings, arrays)
