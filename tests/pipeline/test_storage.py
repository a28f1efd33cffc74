import errno
import os

import numpy as np
import pytest

from malgil.pipeline.errors import ModelError
from malgil.pipeline.files import atomic_file
from malgil.pipeline.storage import load_model, save_model


def save(folder, number):
    save_model(folder, "toy", 1, {"number": number}, {"weights": np.full(64, number, np.int32)})


def test_a_new_model_replaces_the_old_and_leaves_other_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    save(tmp_path, 1)
    save(tmp_path, 2)
    settings, arrays = load_model(tmp_path, "toy", 1)
    assert settings == {"number": 2} and (arrays["weights"] == 2).all()
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("writes_that_fit", [0, 1])
def test_a_full_disk_leaves_the_earlier_model(tmp_path, monkeypatch, writes_that_fit):
    save(tmp_path, 1)
    room = iter(range(writes_that_fit))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", fsync)
        save(tmp_path, 2)
    assert (load_model(tmp_path, "toy", 1).arrays["weights"] == 1).all()
    save(tmp_path, 3)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("pattern", "spoil", "message"),
    [
        ("arrays-*", lambda data: data[:-9], "is damaged"),
        ("arrays-*", lambda data: data[:-1] + b"\x07", "checksum"),
        ("model.json", lambda data: data[:20], "model.json is damaged"),
        ("model.json", lambda data: data.replace(b'"number": 1', b'"number": 2'), "checksum"),
        ("model.json", lambda data: data.replace(b'version": 1', b'version": 9'), "version 9"),
        ("model.json", lambda data: data.replace(b"toy", b"lm"), "kind lm, not toy"),
    ],
)
def test_a_damaged_or_foreign_model_is_refused_by_name(tmp_path, pattern, spoil, message):
    save(tmp_path, 1)
    path = next(tmp_path.glob(pattern))
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ModelError, match=f"{tmp_path}.*{message}"):
        load_model(tmp_path, "toy", 1)


def test_an_interrupted_file_keeps_its_earlier_content(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]
