"""Code that is still on the old contract: stale references, retired names and functions with no caller."""
