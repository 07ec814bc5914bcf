"""Two trees in, findings out: inventory -> pair -> judge -> rank, then leftovers and weakened tests."""
