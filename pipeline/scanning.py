"""Compiled pieces of the text parsers. Each looks only at `data[start:end]`.

In the hottest loops an index is made unsigned, which spares Numba's check for negative ones.
"""

import numpy as np

from .compiled import Bytes, helper_kernel

NEWLINE, SPACE = ord("\n"), ord(" ")
_ZERO, _NINE, _MINUS, _PLUS, _POINT, _E, _I, _N, _B = b"09-+.einb"
_LOWER = 0x20
_MAX_INTEGER = 2**31 - 2
_POWERS = 10.0 ** np.arange(23)


@helper_kernel
def skip_blanks(data: Bytes, at: int, end: int) -> int:
    """Pass spaces, tabs and carriage returns."""
    while at < end and data[at] <= SPACE and data[at] != NEWLINE:
        at += 1
    return at


@helper_kernel
def field_end(data: Bytes, at: int, end: int) -> int:
    while at < end and data[at] > SPACE:
        at += 1
    return at


@helper_kernel
def scan_integer(data: Bytes, start: int, end: int) -> tuple[int, int]:
    """The digits' value, or -1 if there are none or too many, and where they stop."""
    value, at = 0, start
    while at < end and _ZERO <= data[np.uint64(at)] <= _NINE:
        value = min(value * 10 + (int(data[np.uint64(at)]) - _ZERO), _MAX_INTEGER + 1)
        at += 1
    return (value if at > start and value <= _MAX_INTEGER else -1), at


@helper_kernel
def whole_integer(data: Bytes, start: int, end: int) -> int:
    """The value of a field of digits, or else -1."""
    value, at = scan_integer(data, start, end)
    return value if at == end else -1


@helper_kernel
def scan_real(data: Bytes, start: int, end: int) -> tuple[float, int]:
    """A decimal number, `inf…`, `nan` or `BadNumber`, and where it stops: `start` if nowhere."""
    at, sign = start, 1.0
    if at < end and (data[at] == _MINUS or data[at] == _PLUS):
        sign = -1.0 if data[at] == _MINUS else 1.0
        at += 1
    if at + 2 < end and data[at] > _NINE:
        first, second = data[at] | _LOWER, data[at + 1] | _LOWER
        while at < end and ord("a") <= data[at] | _LOWER <= ord("z"):
            at += 1
        if first == _I and second == _N:
            return sign * np.inf, at
        return np.nan, (at if first in (_N, _B) and second == ord("a") else start)
    mantissa = digits = exponent = 0
    fraction = False
    while at < end:
        if _ZERO <= data[at] <= _NINE:
            digits += 1
            if mantissa < 10**17:
                mantissa = mantissa * 10 + (int(data[at]) - _ZERO)
                exponent -= fraction
            else:
                exponent += not fraction
        elif data[at] == _POINT and not fraction:
            fraction = True
        else:
            break
        at += 1
    if not digits:
        return np.nan, start
    if at + 1 < end and data[at] | _LOWER == _E:
        negative = data[at + 1] == _MINUS
        power, at = scan_integer(data, at + 1 + (negative or data[at + 1] == _PLUS), end)
        if power < 0:
            return np.nan, start
        exponent += -power if negative else power
    scale = _POWERS[abs(exponent)] if abs(exponent) < len(_POWERS) else 10.0 ** float(abs(exponent))
    return sign * (mantissa / scale if exponent < 0 or not mantissa else mantissa * scale), at
