"""What was done to the code between runs, and whether it could alter a result."""
