"""Training of language models. Only this package imports torch."""
