"""Data only: the shipped domains, their training text and their models."""
