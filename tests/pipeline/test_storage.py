import errno
import os

import numpy as np
import pytest

from malgil.pipeline.errors import InputError, ModelError
from malgil.pipeline.files import atomic_file
from malgil.pipeline.storage import check_model_output, load_model, save_model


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

    with monkeypatch.context() as patch, pytest.raises(OSError, match=f"No space.*{tmp_path}"):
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


def test_a_descriptor_that_appends_keeps_what_its_file_held(tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier ")
    with log.open("a") as opened, atomic_file(f"/dev/fd/{opened.fileno()}") as stream:
        stream.write(b"later")
    assert log.read_text() == "earlier later"


@pytest.mark.parametrize("attempt", [check_model_output, lambda folder, _: save(folder, 1)])
def test_a_model_replaces_nothing_but_its_own_kind(tmp_path, attempt):
    save_model(tmp_path / "other", "vectors", 1, {}, {})
    (tmp_path / "model.json").write_text('{"layers": 3}')
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for name, cause in {
        "other": "holds a model of kind vectors, not toy",
        ".": "model.json is not malgil's",
        "model.json": "is a file",
    }.items():
        with pytest.raises(InputError, match=cause):
            attempt(tmp_path / name, "toy")
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_a_damaged_model_of_ours_is_replaced_and_foreign_arrays_stay(tmp_path):
    save(tmp_path, 1)
    (tmp_path / "model.json").write_text('{"kind": "to')
    (tmp_path / "arrays-mine.safetensors").write_text("mine")
    save(tmp_path, 2)
    assert load_model(tmp_path, "toy", 1).settings == {"number": 2}
    assert (tmp_path / "arrays-mine.safetensors").read_text() == "mine"


def test_a_write_removes_what_killed_runs_left_but_not_a_live_runs_file(tmp_path):
    save(tmp_path, 1)
    whole = {path.name for path in tmp_path.iterdir()}
    for name in [*whole, "arrays-01234567.safetensors"]:
        (tmp_path / f".{name}.0123abcd.partial").write_text("half")
    save(tmp_path, 1)
    assert {path.name for path in tmp_path.iterdir()} == whole
    with atomic_file(tmp_path / "out") as slow:
        slow.write(b"slow")
        with atomic_file(tmp_path / "out") as quick:
            quick.write(b"quick")
    assert (tmp_path / "out").read_text() == "slow"
