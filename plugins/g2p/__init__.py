"""Grapheme to phoneme conversion for Korean and English."""
