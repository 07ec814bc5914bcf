"""Was "tests pass" true when it was said? `logs -> history -> judge`, over `prose` and `runs`.

Nothing is imported here: a hook loads this package on every turn.
"""
