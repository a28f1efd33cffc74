"""Progress on standard error."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], label: str, total: int | None = None) -> "tqdm[Item]":
    """Iterate with a bar, which shows only once the work has lasted and is sparing in logs."""
    from tqdm import tqdm

    interval = 0.2 if sys.stderr.isatty() else 10.0
    return tqdm(items, desc=label, total=total, delay=2.0, mininterval=interval, leave=False)
