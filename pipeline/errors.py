"""The errors that users see. Each is one line that names the file, the place and the cause.

MalgilError
├── InputError     a file, message or argument is unreadable, or past a limit
├── ConfigError    a pipeline cannot be assembled
├── ModelError     a model is missing, damaged or of an unknown version
└── MissingExtra   an optional dependency is not installed
"""

import re
from importlib import import_module
from types import ModuleType


class MalgilError(Exception):
    pass


class InputError(MalgilError):
    pass


class ConfigError(MalgilError):
    pass


class ModelError(MalgilError):
    pass


class MissingExtra(MalgilError):
    pass


def bad_line(name: object, line: int, cause: object) -> InputError:
    return InputError(f"{name}, line {line}: {cause}")


def _packages_of(extra: str) -> list[str]:
    from importlib.metadata import requires

    packages = []
    for line in requires("malgil") or ():
        if found := re.match(rf"([\w.-]+)(?:\[(.*)\])?.*; extra == .{extra}.$", line):
            if found[1] == "malgil":
                packages += [name for inner in found[2].split(",") for name in _packages_of(inner)]
            else:
                packages.append(found[1])
    return packages


def missing_extra(package: object, extra: str) -> MissingExtra:
    return MissingExtra(
        f'{package} is not installed: run pip install ".[{extra}]" in a checkout of malgil, '
        f"or pip install {' '.join(_packages_of(extra))}"
    )


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise missing_extra(error.name, extra) from error
