"""How hot loops are compiled, and the array types that they exchange."""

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
REORDER_SUMS = {"reassoc", "contract", "nsz", "arcp"}  # fastmath that still honours NaN and inf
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


def _compile(function: Function, fastmath: bool | set[str]) -> Function:
    quick = numba.version_info.short <= _NEWEST_TESTED_NUMBA  # it relies on Numba's internals
    compiler = numba.njit(cache=not quick, nogil=True, error_model="numpy", fastmath=fastmath)
    compiled: Any = compiler(function)
    if quick:
        compiled._cache = _QuickCache(function)  # type: ignore[no-untyped-call]
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk and release the GIL."""
    return _compile(function, False)


def vector_kernel(function: Function) -> Function:
    """A `kernel` whose sums may be reordered, which lets dot products use SIMD."""
    return _compile(function, REORDER_SUMS)


def code_points(text: str) -> Ints:
    return np.frombuffer(bytearray(text.encode("utf-32-le", "surrogatepass")), np.int32)


def from_code_points(points: Ints) -> str:
    return points.tobytes().decode("utf-32-le", "surrogatepass")
