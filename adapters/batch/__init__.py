"""Running one job over many utterances: in this process, in several, or on a Ray cluster."""

from .job import BatchOptions, Work
from .run import run_batch

__all__ = ["BatchOptions", "Work", "run_batch"]
