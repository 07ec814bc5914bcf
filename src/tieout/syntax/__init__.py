"""Source files of every parsed language as one model of code. No parser node leaves this package."""
