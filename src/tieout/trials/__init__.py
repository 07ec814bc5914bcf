"""Repeated graded runs of agents. Only running a study needs the `trials` extra."""
