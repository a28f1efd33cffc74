"""The package as users get it: from a wheel, outside the checkout, and with others' plugins."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from malgil.pipeline.config import shipped_folder
from malgil.pipeline.errors import MissingExtra, require

ROOT = Path(__file__).parent.parent
SOURCES = ("pipeline", "plugins", "adapters", "configs")


def pip(*arguments):
    command = [sys.executable, "-m", "pip", *arguments, "-q", "--no-deps", "--no-build-isolation"]
    subprocess.run(command, check=True, capture_output=True)


def test_the_wheel_holds_all_the_package_under_malgil(tmp_path):
    source = tmp_path / "source"
    for name in SOURCES:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {
        f"malgil/{p.relative_to(source).as_posix()}" for p in source.rglob("*") if p.is_file()
    }
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    pip("wheel", source, "--wheel-dir", tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_the_default_model_is_small():
    files = (shipped_folder() / "road_ko/model").rglob("*")
    assert sum(path.stat().st_size for path in files) < 15e6


def test_a_third_partys_stage_installs_and_runs(malgil, tmp_path):
    plugin = shutil.copytree(ROOT / "docs/example_plugin", tmp_path / "plugin")
    pip("install", plugin, "--target", tmp_path / "site")
    config = (shipped_folder() / "road_ko/pipeline.yaml").read_text("utf-8")
    ours = "  - normalize\n"
    mine = config.replace(ours, "  - {use: wake_word, word: 말길아}\n" + ours)
    (tmp_path / "mine.yaml").write_text(mine, "utf-8")
    done = malgil(
        *("parse", "--config", tmp_path / "mine.yaml", "--text", "말길아, 잠실로 가자"),
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
    )
    assert json.loads(done.stdout)["text"] == "잠실로 가자"


def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(
        MissingExtra, match=r'torch is not installed: run pip install "\.\[train\]"'
    ):
        require("torch", "train")
    with pytest.raises(MissingExtra, match=r"or pip install sounddevice .* torch transformers$"):
        require("torch", "whisper")
