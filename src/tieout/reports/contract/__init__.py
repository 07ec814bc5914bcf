"""Reports of `tieout contract`."""
