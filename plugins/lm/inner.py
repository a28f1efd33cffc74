"""How the innermost loops of rescoring are compiled."""

from typing import cast

import numba

from ...pipeline.compiled import Function


def inner_kernel(function: Function) -> Function:
    """A kernel that only kernels call, and that allocates nothing.

    It is inlined and counts no references: a model is a score of arrays, and passing and
    counting those at each call would take several times as long as the arithmetic.
    """
    compiler = numba.njit(
        _nrt=False,
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        error_model="numpy",
        fastmath={"reassoc", "contract", "nsz", "arcp"},
    )
    return cast(Function, compiler(function))
