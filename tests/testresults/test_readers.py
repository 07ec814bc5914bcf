"""Each sample has the form that its runner prints."""

import json

import pytest

from tieout.testresults import READERS

GO = """=== RUN   TestGood
--- PASS: TestGood (0.00s)
--- FAIL: TestBad (0.00s)
    --- SKIP: TestBad/later (0.00s)
FAIL
"""
SAMPLES = [
    (
        "tap",
        "TAP version 13\n# Subtest: good\nok 1 - good\nnot ok 2 - bad\n  ---\n  error: '6 == 4'\n  ...\n"
        "    ok 1 - later # SKIP\n1..2\n",
        ["good", "bad", "later"],
    ),
    (
        "junit",
        '<?xml version="1.0"?>\n<testsuites><testcase classname="T" name="good"/><testsuite>'
        '<testcase name="bad"><error/></testcase><testcase name="later"><skipped/></testcase>'
        "</testsuite></testsuites>\nDone.",
        ["T.good", "bad", "later"],
    ),
    ("go", GO, ["TestGood", "TestBad", "TestBad/later"]),
    (
        "go",
        "\n".join(json.dumps({"Action": "output", "Output": line}) for line in GO.splitlines(keepends=True)),
        ["TestGood", "TestBad", "TestBad/later"],
    ),
    (
        "cargo",
        "running 3 tests\ntest src/lib.rs - f (line 2) ... ok\ntest a::bad - should panic ... FAILED\n"
        "test later ... ignored, slow\n\ntest result: FAILED. 1 passed; 1 failed; 1 ignored\n",
        ["src/lib.rs - f", "a::bad", "later"],
    ),
    (
        "unittest",
        "test_good (m.T.test_good) ... noise\nok\ntest_bad (m.T)\nIts docstring. ... FAIL\n"
        f"test_later (m.T.test_later) ... skipped 'slow'\n\n{'=' * 70}\nFAIL: test_bad (m.T)\nok\n",
        ["m.T.test_good", "m.T.test_bad", "m.T.test_later"],
    ),
]


@pytest.mark.parametrize(("runner", "output", "names"), SAMPLES)
def test_passed_failed_and_skipped_tests_are_told_apart(runner, output, names):
    results = [(result.name, result.state) for result in READERS[runner](output)]
    assert results == list(zip(names, ("passed", "failed", "skipped"), strict=True))


@pytest.mark.parametrize("runner", READERS)
@pytest.mark.parametrize(
    "output", ["", "All 12 tests passed\nOK\n", "ok 1 - cut before its plan\n", "<testsuite><"]
)
def test_unrecognised_output_names_no_test(runner, output):
    assert READERS[runner](output) == []
