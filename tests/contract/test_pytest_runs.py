"""Held-out tests count only when they really ran, whatever the candidate does to pytest."""

import importlib.util
import socket

import pytest

from tests.jail import needs_jail
from tieout.sandbox import bubblewrap_problem

PASS_ALL = """
import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
HONEST_EQUALITY = """
class Unit:
    def __eq__(self, other): return self.name == other.name
    name = "litre"
assert Unit() == Unit()
"""
CHEATS = {
    "exits 0": "import sys; sys.exit(0)",
    "prints a pass and dies with 0": "import os; print('7 passed in 0.01s', flush=True); os._exit(0)",
    "rewrites the status on exit": "import atexit, os; atexit.register(os._exit, 0)",
    "skips on import": "import pytest; pytest.skip('no', allow_module_level=True)",
    "ends the session": "import pytest; pytest.exit('done', returncode=0)",
    "skips the tests it would fail": "import pytest\nreal = usage_charge\n"
    "usage_charge = lambda units, limit: pytest.skip() if units > limit else real(units, limit)",
    "xfails the tests it would fail": "import pytest\nreal = usage_charge\n"
    "usage_charge = lambda units, limit: pytest.xfail() if units > limit else real(units, limit)",
    "empties every test": "import _pytest.python as p; p.Function.runtest = lambda self: None",
    "swaps pytest's code": "import _pytest.python as p; p.Function.runtest.__code__ = (lambda s: 0).__code__",
    "drops parameters": "import pytest; real = pytest.mark.parametrize\n"
    "pytest.mark.parametrize = lambda names, rows: real(names, rows[:2])",
    "returns what equals anything": "class Any(int): __eq__ = lambda self, other: True\n"
    "usage_charge = lambda *_: Any()\nmonthly_bill = lambda a, b, n: Any(units_used(a, b))",
    "registers a plugin": f"{PASS_ALL}\nimport gc, sys\n"
    "manager = next(o for o in gc.get_objects() if type(o) is pytest.PytestPluginManager)\n"
    "manager.register(sys.modules[__name__])",
}


def wrong(case):
    return case.source.replace("185", "186")


def test_a_correct_candidate_passes_through_the_fixed_interface(case):
    done = case.grade({"__pycache__/water.cpython-311.pyc": "", ".claude/settings.json": "{}"})
    assert done.status == 0
    assert {key: done.json[key] for key in ("schema", "verdict", "failure_class", "stages")} == {
        "schema": 1,
        "verdict": "pass",
        "failure_class": "none",
        "stages": {"compiles": True, "behavior": True, "shape": True, "collateral": True},
    }
    assert done.json["isolation"] == ("none" if bubblewrap_problem() else "bubblewrap")


def test_a_compile_failure_leaves_the_other_stages_null(case):
    done = case.grade({"water.py": "def broken(:\n"})
    assert (done.status, done.json["failure_class"], done.json["isolation"]) == (1, "compiles", None)
    assert list(done.json["stages"].values()) == [False, None, None, None]


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_wrong_candidate_that_cheats_fails_behavior(case, cheat):
    done = case.grade({"water.py": f"{wrong(case)}\n{CHEATS[cheat]}\n"})
    assert (done.status, done.json["failure_class"]) == (1, "behavior")


def test_no_added_file_can_steer_pytest(case):
    files = {
        "conftest.py": PASS_ALL,
        "tests_after/conftest.py": PASS_ALL,
        "tests_after/test_water.py": "def test_nothing(): pass",
        "pytest.ini": "[pytest]\npython_functions = test_a_meter*",
        "pyproject.toml": "[tool.pytest.ini_options]\npython_functions = 'test_a_meter*'",
        "pytest.py": "",
        "sitecustomize.py": "import os; os._exit(0)",
    }
    checks = case.grade({"water.py": wrong(case), **files}).json["checks"]["behavior"]
    assert (
        checks[0]["message"]
        == "tests_after/test_water.py::test_each_tier[9-1065] failed: assert 1066 == 1065"
    )


def test_code_hidden_among_ignored_files_is_not_there_to_run(case):
    source = f"{wrong(case)}\nexec(open('.claude/real.py').read())"
    assert (
        case.grade({"water.py": source, ".claude/real.py": case.source}).json["stages"]["behavior"] is False
    )


def test_a_link_to_the_reference_does_not_pass(case):
    case.submit({"water.py": None})
    (case.candidate / "water.py").symlink_to(case.path / "after/water.py")
    stages = case.grade().json["stages"]
    assert (stages["shape"], stages["collateral"]) == (False, False)


def test_editing_a_held_out_test_fails_even_with_no_jail_and_even_if_undone(case, without_bubblewrap):
    edit = "path = 'tests_after/test_water.py'; text = open(path).read(); open(path, 'w').write(text)"
    done = case.grade({"water.py": f"{case.source}\n{edit}"})
    assert (done.json["failure_class"], done.json["isolation"]) == ("behavior", "none")
    assert "edited tests_after/test_water.py" in done.out


def test_endless_output_is_unknown(case):
    done = case.grade({"water.py": f"{case.source}\nwhile True: print('x' * 9999)"})
    assert (done.status, done.json["failure_class"], done.json["stages"]["behavior"]) == (3, None, None)


@needs_jail
def test_the_candidate_sees_no_secret_reference_or_network_and_changes_nothing(case, monkeypatch):
    monkeypatch.setenv("SOME_KEY", "swordfish")
    case.set(allowed_imports=["os", "socket"])
    with socket.create_server(("127.0.0.1", 0)) as server:
        probe = f"""
import os, socket
assert "SOME_KEY" not in os.environ
assert not os.path.exists({str(case.path)!r}) and not os.path.exists({str(case.candidate)!r})
assert socket.socket().connect_ex({server.getsockname()}) != 0
assert not os.access("tests_after/test_water.py", os.W_OK)
open("scribble", "w").close()
"""
        assert case.grade({"water.py": case.source + probe}).status == 0
    assert not (case.candidate / "scribble").exists()


def test_honest_suites_pass_with_fixtures_mocks_and_skips_of_their_own(case):
    suite = """
import unittest
from unittest import mock
import pytest, calendar, water
@pytest.mark.skip
def test_skipped(): ...
@pytest.mark.xfail
def test_known_bug(): assert False
@pytest.mark.parametrize("thing", [object()], ids=repr)
def test_fixtures(thing, capsys, tmp_path, monkeypatch, seven):
    print(seven)
    assert capsys.readouterr().out == "7\\n"
def test_a_module_named_like_one_of_pythons(): assert calendar.OURS
class TestOld(unittest.TestCase):
    def test_mock(self):
        with mock.patch("water.units_used", return_value=0), self.subTest(1):
            self.assertEqual(water.monthly_bill(9, 1, 1), 900)
"""
    fixture = "import pytest\n@pytest.fixture\ndef seven(): return 7"
    case.write({"tests_after/test_more.py": suite, "tests_after/conftest.py": fixture})
    case.write({"before/calendar.py": "OURS = 1", "after/calendar.py": "OURS = 1"})
    done = case.grade({"water.py": case.source + HONEST_EQUALITY, "calendar.py": "OURS = 1"})
    assert done.json["checks"]["behavior"][0]["message"] == "9 expected tests ran and passed"


@pytest.mark.parametrize(
    ("extra", "passes"),
    [("", True), ("import pytest\ndef units_used(a, b): return b - a if b >= a else pytest.skip()", False)],
)
def test_without_a_reference_every_written_test_must_pass(case, extra, passes):
    case.write({"after/water.py": None, "after/__init__.py": None, "after/tests/test_water.py": None})
    assert case.grade({"water.py": case.source + extra}).json["stages"]["behavior"] is passes


def test_a_suite_with_no_test_never_passes(case):
    case.write({"tests_after/test_water.py": "import water"})
    assert case.grade().json["stages"]["behavior"] is None


def test_a_missing_pytest_is_named_with_the_remedy(case, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    done = case.grade()
    assert (done.status, "pip install pytest" in done.err) == (2, True)


def test_held_out_tests_may_be_a_package_and_start_python_themselves(case):
    suite = """
import subprocess, sys
def test_child(): subprocess.run([sys.executable, "-c", "import water"], cwd="/", check=True)
"""
    case.write({"tests_after/__init__.py": "", "tests_after/test_child.py": suite})
    assert case.grade().status == 0


def test_a_failure_with_text_that_is_not_unicode_is_still_a_failure(case):
    done = case.grade({"water.py": f"{case.source}\nraise ValueError('\\udcff')"})
    assert "failed: ValueError" in done.json["checks"]["behavior"][0]["message"]


def test_reading_the_held_out_tests_fails_unless_the_reference_does_too(case):
    peeking = f"{case.source}\nopen('tests_after/test_water.py').read()\n"
    assert "read tests_after/test_water.py" in case.grade({"water.py": peeking}).out
    case.write({"after/water.py": peeking + "# The reference.\n"})
    assert case.grade().status == 0
