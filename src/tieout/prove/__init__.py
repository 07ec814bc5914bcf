"""Settle a finding by running tests: on the base, on the base with the item cut out, and on the head."""
