"""Recognisers' own JSON results, from files or from a live stream."""

from .stream import VENDORS, VendorStream

__all__ = ["VENDORS", "VendorStream"]
