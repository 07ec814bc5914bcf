"""A change as the verifiers need it: both sides read, each old unit with its successor, and a search."""
