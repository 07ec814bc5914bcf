"""The two ways to write a contract. Each reads its files into the one model."""
