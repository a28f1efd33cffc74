"""Data types, lattice algorithms, protocols, configuration and the runner."""
