"""Products of a few rows with one large matrix.

BLAS is slower at these, because it repacks the matrix at every call, and on a busy machine
its threads make it ten times slower still.
"""

import numpy as np

from ...pipeline.compiled import Floats, inner_kernel

_TILE = 4
_CACHE_LINE = 16  # floats
_Four = tuple[float, float, float, float]


def whole_tiles(count: int) -> int:
    return count + -count % _TILE


def aligned_zeros(rows: int, columns: int) -> Floats:
    """A matrix that starts on a cache line, so that SIMD loads do not straddle two."""
    room = np.zeros(rows * columns + _CACHE_LINE, np.float32)
    start = -(room.ctypes.data // room.itemsize) % _CACHE_LINE
    return room[start : start + rows * columns].reshape(rows, columns)


@inner_kernel
def multiply(left: Floats, rows: int, right: Floats, out: Floats) -> None:
    """`out[:rows] = left[:rows] @ right`. All three must have `whole_tiles` of rows."""
    for row in range(0, rows, _TILE):
        out_a, out_b, out_c, out_d = out[row], out[row + 1], out[row + 2], out[row + 3]
        for column in range(right.shape[1]):
            out_a[column] = out_b[column] = out_c[column] = out_d[column] = 0
        for at in range(0, len(right), _TILE):
            # Sixteen factors stay in registers, so each load of `right` feeds four sums.
            a, b = _across(left, row, at), _across(left, row + 1, at)
            c, d = _across(left, row + 2, at), _across(left, row + 3, at)
            for column in range(right.shape[1]):
                down = _down(right, at, column)
                out_a[column] = _add_dot(out_a[column], a, down)
                out_b[column] = _add_dot(out_b[column], b, down)
                out_c[column] = _add_dot(out_c[column], c, down)
                out_d[column] = _add_dot(out_d[column], d, down)


@inner_kernel
def _across(matrix: Floats, row: int, at: int) -> _Four:
    return matrix[row, at], matrix[row, at + 1], matrix[row, at + 2], matrix[row, at + 3]


@inner_kernel
def _down(matrix: Floats, at: int, column: int) -> _Four:
    return (
        matrix[at, column],
        matrix[at + 1, column],
        matrix[at + 2, column],
        matrix[at + 3, column],
    )


@inner_kernel
def _add_dot(total: float, left: _Four, right: _Four) -> float:
    return total + left[0] * right[0] + left[1] * right[1] + left[2] * right[2] + left[3] * right[3]
