"""How hot loops are compiled, and the array types that they exchange.

Users wait for the first compilation, so kernels prefer loops: assigning one array to another costs
Numba two seconds, and each of `sum`, `max` and `argsort` a good part of one.
"""

import logging
import sys
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Numbers = NDArray[Any]  # for a kernel that is compiled for several types

Function = TypeVar("Function", bound=Callable[..., Any])
_REORDER_SUMS = {"reassoc", "contract", "nsz", "arcp"}  # fastmath that still honours NaN and inf
_NEWEST_TESTED_NUMBA = (0, 68)


@cache
def _explain_the_wait() -> None:
    if sys.stderr and sys.stderr.isatty():
        logging.getLogger(__name__).info("compiling for this machine; later runs start at once")


class _QuickCache(FunctionCache):
    """Loads cached code without first importing all of the compiler, a third of our start-up."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            if cached := self._load_overload(sig, target_context):  # type: ignore[no-untyped-call]
                return cached
        _explain_the_wait()
        return None


def _compile(function: Function, **options: Any) -> Function:
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def _cached(function: Function, fastmath: bool | set[str]) -> Function:
    quick = numba.version_info.short <= _NEWEST_TESTED_NUMBA  # it relies on Numba's internals
    compiled: Any = _compile(function, cache=not quick, nogil=True, fastmath=fastmath)
    if quick:
        compiled._cache = _QuickCache(function)  # type: ignore[no-untyped-call]
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk and release the GIL."""
    return _cached(function, False)


def vector_kernel(function: Function) -> Function:
    """A `kernel` whose sums may be reordered, which lets dot products use SIMD."""
    return _cached(function, _REORDER_SUMS)


def helper_kernel(function: Function) -> Function:
    """A kernel that only kernels call. Without an entry for Python, it compiles sooner."""
    return _compile(function, no_cpython_wrapper=True, fastmath=False)


def inner_kernel(function: Function) -> Function:
    """A helper of a `vector_kernel` that allocates nothing.

    It is inlined and counts no references: a model is some twenty arrays, and passing and
    counting those at each call would take several times as long as the arithmetic.
    """
    return _compile(
        function, no_cpython_wrapper=True, fastmath=_REORDER_SUMS, forceinline=True, _nrt=False
    )


def code_points(text: str) -> Ints:
    return np.frombuffer(bytearray(text.encode("utf-32-le", "surrogatepass")), np.int32)


def from_code_points(points: Ints) -> str:
    return points.tobytes().decode("utf-32-le", "surrogatepass")
