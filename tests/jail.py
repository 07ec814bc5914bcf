"""Tests of isolation need bubblewrap. Where `CI` is set, they fail without it rather than skip."""

import os

import pytest

from tieout.sandbox import bubblewrap_problem

HAS_JAIL = not bubblewrap_problem() or bool(os.environ.get("CI"))
needs_jail = pytest.mark.skipif(not HAS_JAIL, reason="bubblewrap does not work here")
