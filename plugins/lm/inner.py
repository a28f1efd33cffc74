"""How the innermost loops of rescoring are compiled."""

from typing import Any, cast

import numba

from ...pipeline.compiled import REORDER_SUMS, Function

_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "forceinline": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
    "fastmath": REORDER_SUMS,
}


def inner_kernel(function: Function) -> Function:
    """A kernel that only kernels call, and that allocates nothing.

    It is inlined and counts no references: a model is some twenty arrays, and passing and
    counting those at each call would take several times as long as the arithmetic.
    """
    return cast(Function, numba.njit(**_OPTIONS)(function))
