"""The four-stage oracle: compiles, behavior, shape, collateral."""
