"""A short name for a phonemizer's behaviour, to key caches of its output on."""

import zlib
from functools import cache
from pathlib import Path


def fingerprint(*settings: object) -> str:
    """Changes with this package's code and word table, and with the `settings`."""
    return f"{zlib.crc32(repr(settings).encode(), _package_checksum()):08x}"


@cache
def _package_checksum() -> int:
    files = sorted(path for path in Path(__file__).parent.iterdir() if path.is_file())
    return zlib.crc32(b"".join(path.read_bytes() for path in files))
