"""Building the stages that a config names, with every mistake found before data flows."""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from types import NoneType
from typing import Any, get_args, get_type_hints

import msgspec

from .config import Config, Entry
from .errors import ConfigError
from .registry import PARTS, STAGES
from .stage import Stage


def _protocol_in(hint: Any) -> type | None:
    options = [each for each in get_args(hint) or [hint] if each is not NoneType]
    return options[0] if getattr(options[0], "_is_protocol", False) else None


def _check_order(names: Sequence[str], classes: Sequence[type[Stage]]) -> None:
    given = {"lattice"}
    for position, (name, stage) in enumerate(zip(names, classes, strict=True)):
        for field in sorted((stage.needs | stage.uses) - given):
            later = [
                names[at] for at in range(position + 1, len(names)) if field in classes[at].gives
            ]
            if later:
                raise ConfigError(f"stage {name} needs {field}: put {later[0]} before it")
            if field in stage.needs:
                givers = [each for each in STAGES.names() if field in STAGES.load(each).gives]
                raise ConfigError(
                    f"stage {name} needs {field}: add {' or '.join(givers)} before it"
                )
        given |= stage.gives


def _check_keys(factory: Callable[..., Any], entry: Entry) -> None:
    valid = inspect.signature(factory).parameters
    for key in entry.keys() - valid.keys() - {"use"}:
        raise ConfigError(f"{entry['use']} has no key {key!r}; it has {', '.join(valid) or 'none'}")


class Assembly:
    """Builds a config's stages, and each part once, when something first asks for it."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._parts: dict[str, Any] = {}
        self._building: set[str] = set()

    def stages(self) -> list[tuple[str, Stage]]:
        names = [entry["use"] for entry in self.config.stages]
        try:
            classes = [STAGES.load(name) for name in names]
            _check_order(names, classes)
            for entry in self.config.parts.values():
                _check_keys(PARTS.load(entry["use"]), entry)
            for stage, entry in zip(classes, self.config.stages, strict=True):
                _check_keys(stage, entry)
            built = map(self._build, classes, self.config.stages)
            return list(zip(names, built, strict=True))
        except ConfigError as error:
            raise ConfigError(f"{self.config.path}: {error}") from error

    def part(self, name: str) -> Any:
        if name not in self.config.parts:
            choices = ", ".join(self.config.parts) or "none"
            raise ConfigError(f"`parts` has no {name!r}; it has {choices}")
        if name not in self._parts:
            if name in self._building:
                raise ConfigError(f"part {name!r} needs itself")
            self._building.add(name)
            entry = self.config.parts[name]
            self._parts[name] = self._build(PARTS.load(entry["use"]), entry)
        return self._parts[name]

    def _build(self, factory: Callable[..., Any], entry: Entry) -> Any:
        parameters = inspect.signature(factory).parameters
        function = factory.__init__ if inspect.isclass(factory) else factory
        hints = get_type_hints(function, include_extras=True)
        plugin = entry["use"]
        arguments = {}
        for key, parameter in parameters.items():
            hint = hints.get(key, Any)
            if key in entry:
                arguments[key] = self._convert(entry[key], hint, f"{plugin}: {key}")
            elif _protocol_in(hint) and key in self.config.parts:
                arguments[key] = self._convert(key, hint, f"{plugin}: {key}")
            elif parameter.default is inspect.Parameter.empty:
                raise ConfigError(f"{plugin} needs the key {key!r}")
        return factory(**arguments)

    def _convert(self, value: Any, hint: Any, where: str) -> Any:
        protocol = _protocol_in(hint)
        if protocol and not (value is None and NoneType in get_args(hint)):
            part = self.part(str(value))
            if not isinstance(part, protocol):
                raise ConfigError(f"{where}: part {value!r} is not a {protocol.__name__}")
            return part
        try:
            return value if protocol else msgspec.convert(value, hint, dec_hook=self._decode_path)
        except msgspec.ValidationError as error:
            raise ConfigError(f"{where}: {error}") from error

    def _decode_path(self, wanted: type, value: Any) -> Path:
        if wanted is not Path or not isinstance(value, str | Path):
            raise TypeError(f"Expected `{wanted.__name__}`, got `{type(value).__name__}`")
        return self.config.resolve(value)
