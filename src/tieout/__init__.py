"""tieout holds a change, and what its author said about it, against evidence the author did not write."""

__version__ = "0.1.0"
