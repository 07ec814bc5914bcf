"""What a unit of code does: its effects in order, each with its normalised value and its conditions."""
