"""Kaldi's tables: lattices, sausages and the lists of `nbest-to-linear`."""
