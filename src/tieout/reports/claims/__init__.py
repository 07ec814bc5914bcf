"""Reports of `tieout claims`, and the page of `tieout view`."""
