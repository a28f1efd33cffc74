"""How a spotter is trained."""

from typing import Annotated

import msgspec

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Count = Annotated[int, msgspec.Meta(ge=0)]


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each sentence is used as written and in `variants` more forms (default: by corpus size)."""

    variants: Count | None = None
    substituted: Share = 0.8  # of the variants, those that get other slot values
    corrupted: Share = 0.5  # those that are misheard
    error_rate: Share = 0.25  # the most characters wrong in one of those; words, 1.6 times that
    unlisted: Share = 0.25  # values that are hidden from the lists, so that context is learnt too
    epochs: Annotated[int, msgspec.Meta(ge=1)] | None = None  # of the component model
    max_features: Annotated[int, msgspec.Meta(ge=1)] = 150_000  # in each table of weights
    terms: tuple[str, ...] = ()  # kinds in the lists that are not proper places
    groups: tuple[tuple[str, ...], ...] = ()  # kinds that can stand in for each other
    without: tuple[str, ...] = ()  # views or "detectors" to leave out, for ablations
    seed: int = 0
