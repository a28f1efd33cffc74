"""Live speech recognisers, found through the `malgil.decoders` entry-point group."""

from .decoder import RATE, Decoder, DecoderSettings

__all__ = ["RATE", "Decoder", "DecoderSettings"]
