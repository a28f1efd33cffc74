"""Proposes listed names for stretches of the hypotheses, by sound."""
