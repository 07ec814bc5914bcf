"""From a command and its output to runs: which checks it made, over what, and how each ended."""
