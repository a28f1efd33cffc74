"""Finding plugins through entry points, ours exactly like a third party's."""

from functools import cache
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from typing import Any

from .errors import ConfigError


@cache
def _installed() -> EntryPoints:
    everything = entry_points()
    groups = [group for group in everything.groups if group.startswith("malgil.")]
    return EntryPoints(point for group in groups for point in everything.select(group=group))


class Registry:
    """The plugins of one entry-point group. None is imported until it is asked for."""

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def _points(self) -> list[EntryPoint]:
        return list(_installed().select(group=f"malgil.{self.kind}s"))

    def names(self) -> list[str]:
        return sorted({point.name for point in self._points()})

    def load(self, name: str) -> Any:
        found = {point.value: point for point in self._points() if point.name == name}
        if not found:
            raise ConfigError(f"no {self.kind} is named {name!r}; choose {', '.join(self.names())}")
        if len(found) > 1:
            raise ConfigError(f"two {self.kind}s are named {name!r}: {' and '.join(found)}")
        return found.popitem()[1].load()


STAGES = Registry("stage")
PARTS = Registry("part")
READERS = Registry("reader")
DECODERS = Registry("decoder")
