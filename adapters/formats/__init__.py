"""Recognisers' files in, and lattices, lists and transcripts out."""

from .inputs import read
from .source import Head, Reader, ReadOptions, Source

__all__ = ["Head", "ReadOptions", "Reader", "Source", "read"]
