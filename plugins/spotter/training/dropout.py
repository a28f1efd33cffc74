"""Hiding features at random, so that no answer leans on one alone."""

from ....pipeline.compiled import Ints, helper_kernel
from ..views import mix


@helper_kernel
def drop_out(rows: Ints, share: float, seed: int) -> None:
    """Set about that share of the rows to -1."""
    random = mix(1, seed)
    for at in range(len(rows)):
        random = random * 0x5851F42D4C957F2D + 0x14057B7EF767814F
        if (random >> 40 & 0xFFFF) < share * 0x10000:
            rows[at] = -1
