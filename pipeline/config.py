"""A pipeline as YAML describes it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any, Self

import msgspec
import yaml

from .errors import ConfigError, InputError, bad_line
from .files import read_lines

PIPELINE_FILE = "pipeline.yaml"
_SHIPPED_PREFIX = "malgil:"
Entry = dict[str, Any]  # `use`, the plugin's name, and its options


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    language: str
    stages: list[str | Entry]
    parts: dict[str, str | Entry] = {}


class _Loader(yaml.CSafeLoader):
    """Refuses a repeated key, whose first value PyYAML would drop in silence, and a cut number."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                cause = f"the key {key.value!r} is repeated"
                raise yaml.MarkedYAMLError(problem=cause, problem_mark=key.start_mark)
            seen.add(key.value)
        _check_commas(node)
        return super().construct_mapping(node, deep)


def _check_commas(node: yaml.MappingNode) -> None:
    """YAML reads `{a: 0,27}` as a: 0, and a key 27 without a value."""
    for (_, before), (key, value) in pairwise(node.value):
        number = f"{before.value},{key.value}" if value.value == "" else ""
        if re.fullmatch(r"[-+]?\d+,\d[\d.]*", number):
            cause = f"the comma cuts {number} in two; write decimals with a dot, and no other marks"
            raise yaml.MarkedYAMLError(problem=cause, problem_mark=key.start_mark)


def shipped_folder() -> Path:
    return Path(str(files("malgil.configs")))


def shipped_names() -> list[str]:
    return sorted(path.parent.name for path in shipped_folder().glob(f"*/{PIPELINE_FILE}"))


def _is_shipped(name: str | Path) -> bool:
    """A Path drops its `./`, so there a folder of that name comes first."""
    return str(name) in shipped_names() and not (isinstance(name, Path) and name.exists())


@contextmanager
def yaml_errors(path: Path) -> Iterator[None]:
    """Turn PyYAML's complaints about this file into one line."""
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise bad_line(path, line, f"bad YAML: {error.problem}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path}: bad YAML: {' '.join(str(error).split())}") from error


def read_yaml(path: Path, encoding: str | None = None) -> Any:
    with yaml_errors(path):
        return yaml.load("\n".join(read_lines(path, encoding)), _Loader)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


@dataclass(frozen=True)
class Config:
    path: Path
    language: str
    parts: dict[str, Entry]
    stages: list[Entry]

    @classmethod
    def find(cls, name: str | Path) -> Self:
        """Read a shipped config by name, a YAML file, or the pipeline in a model's folder."""
        path = shipped_folder() / name if _is_shipped(name) else Path(name)
        if not path.exists():
            choices = ", ".join(shipped_names())
            raise ConfigError(f"{name}: no such file or folder; the shipped configs are {choices}")
        if path.is_dir() and not (path / PIPELINE_FILE).exists():
            raise ConfigError(f"{name}: not a spotter's or domain's folder: no {PIPELINE_FILE}")
        path = path / PIPELINE_FILE if path.is_dir() else path
        try:
            document = msgspec.convert(read_yaml(path), _Document)
        except msgspec.ValidationError as error:
            raise ConfigError(f"{path}: {error}; the keys are language, parts, stages") from error

        def entry(written: str | Entry) -> Entry:
            options = {"use": written} if isinstance(written, str) else written
            if not isinstance(options.get("use"), str):
                raise ConfigError(f"{path}: {written} needs `use`, the name of a plugin")
            return options

        parts = {name: entry(written) for name, written in document.parts.items()}
        return cls(path, document.language, parts, [entry(each) for each in document.stages])

    @classmethod
    def shipping_lm(cls, name: str | Path) -> Self | None:
        """The shipped config whose language model `--lm NAME` means; None if it is a path."""
        if not _is_shipped(name):
            return None
        config = cls.find(str(name))
        if "lm" not in config.parts:
            raise InputError(f"--lm {name}: that config has no language model")
        return config

    def resolve(self, written: str | Path) -> Path:
        """A path in YAML starts from the YAML's folder, or with `malgil:` from the shipped one."""
        if isinstance(written, Path):
            return written
        if written.startswith(_SHIPPED_PREFIX):
            return shipped_folder() / written.removeprefix(_SHIPPED_PREFIX)
        return self.path.parent / Path(written).expanduser()

    def paths_named(self) -> list[Path]:
        """Every option that is a string, as a path. Most name nothing."""
        entries = [*self.parts.values(), *self.stages]
        values = [value for entry in entries for key, value in entry.items() if key != "use"]
        return [self.resolve(text) for text in _strings(values) if text]

    def options(self, stage: str) -> Entry | None:
        return next((entry for entry in self.stages if entry["use"] == stage), None)

    def with_options(self, stage: str, options: Mapping[str, Any]) -> Self:
        """Set some of a stage's options."""
        if self.options(stage) is None:
            raise ConfigError(f"{self.path}: has no {stage} stage to take {', '.join(options)}")
        stages = [{**entry, **options} if entry["use"] == stage else entry for entry in self.stages]
        return replace(self, stages=stages)

    def before(self, stage: str) -> Self:
        return replace(self, stages=list(takewhile(lambda each: each["use"] != stage, self.stages)))

    def without(self, stage: str) -> Self:
        return replace(self, stages=[entry for entry in self.stages if entry["use"] != stage])

    def with_part(self, name: str, entry: Entry) -> Self:
        return replace(self, parts={**self.parts, name: entry})
