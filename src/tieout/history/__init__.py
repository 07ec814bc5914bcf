"""`check` on each of the last commits, and what became of each loss afterwards."""
