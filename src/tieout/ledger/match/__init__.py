"""Match the items of an old flow with those of a new one. Only equal ones close."""
