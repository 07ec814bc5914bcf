"""One module for each stage, with `check(case, candidate) -> list[Check]`."""
