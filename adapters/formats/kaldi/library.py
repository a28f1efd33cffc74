"""kaldi-io, kept from changing the process."""

import io
import os
from functools import cache
from importlib import import_module
from types import ModuleType


@cache
def kaldi_io() -> ModuleType:
    """Left alone, its import prints a banner, starts a shell, and edits PATH and KALDI_ROOT.

    Give it only streams of checked bytes: it runs names as commands and asserts on bad input.
    """
    saved = {name: os.environ.get(name) for name in ("KALDI_ROOT", "PATH")}
    popen = os.popen
    os.environ.update(KALDI_ROOT=os.sep, PATH=saved["PATH"] or "")
    setattr(os, "popen", lambda command: io.StringIO())  # noqa: B010 (for the type checker)
    try:
        return import_module("kaldi_io")
    finally:
        os.popen = popen
        for name, value in saved.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
