"""Have a fresh reader settle what syntax cannot, check what it says, and test it with planted faults."""
