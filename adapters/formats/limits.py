"""The largest inputs that are read. Larger ones are refused before memory is taken for them."""

MAX_ARCS = 2_000_000  # in one lattice, and as many states
MAX_ENTRY_BYTES = 128 * 2**20  # one lattice in a file, after gunzip
MAX_LINE_BYTES = 8 * 2**20
MAX_KEY_BYTES = 1024
MAX_HYPOTHESES = 10_000  # in one n-best list
