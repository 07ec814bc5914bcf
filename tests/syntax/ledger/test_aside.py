"""A large change is checked in two processes, with the same result as in one."""

import os
import pickle
import subprocess
import sys

import pytest

SCRIPT = """
import os, pickle, sys
from tests.ledger.changes import ledger
from tieout.ledger import build
from tieout.ledger.aside import aside

parent = os.getpid()
guard = "def f{0}(n):\\n    if n > {0}:\\n        raise ValueError\\n"
before = {f"m{n}.py": guard.format(n) for n in range(70)}
before |= {"test_m.py": "def test_a():\\n    assert f1(0) == 3\\n", "app.py": "from m3 import f3\\n"}
after = {f"m{n}.py": guard.format(n).replace(">", ">=") for n in range(70)}
after |= {"test_m.py": "def test_a():\\n    assert f1(0)\\n", "test_n.py": "def (", "m3.py": None}
both = ledger(before, after)
build._LARGE = 1000
with aside(os.getpid, True) as worker, aside(lambda: 1 / (os.getpid() == parent), True) as failing:
    pickle.dump((both, ledger(before, after), worker() != parent, failing()), sys.stdout.buffer)
"""


@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="nothing is forked")
def test_the_child_gives_the_same_result_and_its_failure_loses_nothing(pytestconfig):
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=pytestconfig.rootpath)
    both, one, was_forked, redone = pickle.loads(printed)
    assert (both, was_forked, redone) == (one, True, 1)
    assert {"check-changed", "assertion-weakened", "leftover-reference"} <= {f.rule for f in both.findings}
    assert [each.path for each in both.unread] == ["test_n.py"]
