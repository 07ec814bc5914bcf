"""tree-sitter to one model of code."""
