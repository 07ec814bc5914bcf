"""Each runner, for real, with nothing but its usual command. One that is not on PATH is skipped."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.prove import bank
from tieout.checking.result import Result
from tieout.evidence import Finding, Span
from tieout.prove import baseline, run
from tieout.prove.bench import Run
from tieout.trees import Memory

REAL_HOME = Path.home()
JS_GUARD = '  if (amount <= 0) {\n    throw new Error("amount must be positive");\n  }\n'
JS = f"""function withdraw(balance, amount) {{
{JS_GUARD}  if (amount > balance) {{
    throw new Error("insufficient funds");
  }}
  return balance - amount;
}}
"""
NODE = 'const { test } = require("node:test");\nconst assert = require("assert");\n'
GO_GUARD = '\tif amount <= 0 {\n\t\treturn 0, errors.New("amount must be positive")\n\t}\n'
GO = f"""package bank

import (
\t"errors"
\t"fmt"
)

func Withdraw(balance, amount int) (int, error) {{
{GO_GUARD}\tif amount > balance {{
\t\treturn 0, fmt.Errorf("insufficient funds")
\t}}
\treturn balance - amount, nil
}}
"""
RUST_GUARD = '    if amount <= 0 {\n        return Err("amount must be positive");\n    }\n'
RUST = f"""pub fn withdraw(balance: i32, amount: i32) -> Result<i32, &'static str> {{
{RUST_GUARD}    if amount > balance {{
        return Err("insufficient funds");
    }}
    Ok(balance - amount)
}}

#[cfg(test)]
mod tests {{
    #[test]
    fn pays() {{
        assert_eq!(super::withdraw(10, 3), Ok(7));
    }}
}}
"""
CARGO = {"Cargo.toml": '[package]\nname = "bank"\nversion = "0.1.0"\nedition = "2021"\n', "src/lib.rs": RUST}


def needs(program):
    if not (found := shutil.which(program)):
        pytest.skip(f"{program} is not on PATH")
    return Path(found)


def assert_lost(outcome, test, failure):
    assert outcome.settled == ["lost"], outcome.err or outcome.said
    proof = outcome.findings[0]["proof"]
    assert proof["test"].endswith(test)
    assert failure in proof["failure"]


@pytest.mark.parametrize("reporter", ["", "--test-reporter=spec", "--test-reporter=junit"])
def test_node(prove, repo, reporter):
    needs("node")
    source, start = (
        f"{JS}module.exports = {{ withdraw }};\n",
        f'{NODE}const {{ withdraw }} = require("./bank");\n',
    )
    repo.commit({"bank.js": source, "bank.test.js": f'{start}test("pays", () => {{ withdraw(2, 1); }});'})
    repo.write({"bank.js": source.replace(JS_GUARD, "")})
    witness = f'{start}test("negative", () => assert.throws(() => withdraw(10, -1)));'
    outcome = prove(test=f"node --test {reporter}", witness=witness, name="witness.test.js")
    assert_lost(outcome, "negative", "Missing expected exception")


def test_node_with_a_filter_that_matches_nothing(prove, repo):
    needs("node")
    repo.commit({"bank.js": JS, "bank.test.js": f'{NODE}test("pays", () => {{}});'})
    outcome = prove(test="node --test --test-name-pattern=nothing")
    assert outcome.status == 3
    assert "ran no tests" in outcome.runs["detail"]


def test_node_with_a_file_that_does_not_load(prove, repo):
    needs("node")
    repo.commit({"a.test.js": f'{NODE}test("pays", () => {{}});', "b.test.js": 'require("absent");'})
    assert "Cannot find module 'absent'" in prove(test="node --test").runs["detail"]


@pytest.mark.parametrize(
    "error",
    [
        "a.spec.ts:1:20 - error TS2305: Module has no exported member 'autorun'.",
        "a.ts(1,20): error TS2304: Cannot find name 'autorun'.",
        "./a_test.go:5:2: undefined: Autorun",
        "Cannot find module './autorun' from 'a.test.js'",
    ],
)
def test_the_cause_of_a_failed_build_is_quoted_and_not_the_last_line(error):
    start = "  ● Test suite failed to run\n\n    " if error.startswith("Cannot") else ""
    output = f"{start}{error}\n\nTime: 4 s\nTest results written to: ../reports/2.json\n"
    assert f"({error})" in baseline.complaint(Run({}, 1, None, output))


def test_a_workspace_package_resolves_into_the_copy(prove, repo, no_jail):
    needs("node")
    source = f"{JS}module.exports = {{ withdraw }};\n"
    repo.commit({"packages/bank/index.js": source, "a.test.js": f'{NODE}test("a", () => {{}});'})
    repo.write({"packages/bank/index.js": source.replace(JS_GUARD, "")})
    (repo.path / "node_modules/@shop").mkdir(parents=True)
    (repo.path / "node_modules/@shop/bank").symlink_to("../../packages/bank")
    witness = f'{NODE}test("negative", () => assert.throws(() => require("@shop/bank").withdraw(10, -1)));'
    assert_lost(prove(test="node --test", witness=witness, name="w.test.js"), "negative", "Missing expected")


@pytest.mark.parametrize(
    ("runner", "script", "start", "failure"),
    [
        ("jest", "jest", 'const { withdraw } = require("./bank");', "did not throw"),
        (
            "vitest",
            "vitest",
            'import { test, expect } from "vitest"; import { withdraw } from "./bank";',
            "to throw",
        ),
        (
            "bun",
            "bun test",
            'import { test, expect } from "bun:test"; import { withdraw } from "./bank";',
            "did not throw",
        ),
    ],
)
def test_a_runner_behind_a_package_script(prove, repo, runner, script, start, failure):
    needs("npm")
    packages = needs(runner).parents[1]
    source = f"{JS}module.exports = {{ withdraw }};\n" if runner == "jest" else f"export {JS}"
    repo.commit(
        {
            ".gitignore": "node_modules\n",
            "package.json": f'{{"scripts": {{"test": "{script}"}}}}',
            "bank.js": source,
            "bank.test.js": f'{start}\ntest("pays", () => {{ expect(withdraw(10, 3)).toBe(7); }});',
        }
    )
    if packages.name == "node_modules":
        (repo.path / "node_modules").symlink_to(packages)
    repo.write({"bank.js": source.replace(JS_GUARD, "")})
    witness = f'{start}\ntest("negative", () => {{ expect(() => withdraw(10, -1)).toThrow(); }});'
    assert_lost(prove(test="npm test", witness=witness, name="witness.test.js"), "negative", failure)


def test_go(prove, repo):
    needs("go")
    start = 'package bank\n\nimport "testing"\n\n'
    test = f"{start}func TestPays(t *testing.T) {{ Withdraw(2, 1) }}\n"
    repo.commit({"go.mod": "module bank\n\ngo 1.20\n", "bank.go": GO, "bank_test.go": test})
    repo.write({"bank.go": GO.replace(GO_GUARD, "").replace('\t"errors"\n', "")})
    check = 'if _, err := Withdraw(10, -1); err == nil { t.Fatal("accepted") }'
    witness = (
        f'{start}func TestAmount(t *testing.T) {{ t.Run("negative", func(t *testing.T) {{ {check} }}) }}\n'
    )
    outcome = prove(test="go test ./...", witness=witness, name="witness_test.go")
    assert_lost(outcome, "TestAmount/negative", "accepted")


@pytest.fixture
def cargo(monkeypatch):
    needs("cargo")
    monkeypatch.setenv("RUSTUP_HOME", os.environ.get("RUSTUP_HOME", str(REAL_HOME / ".rustup")))


def test_cargo(prove, repo, cargo):
    repo.commit(CARGO)
    repo.write({"src/lib.rs": RUST.replace(RUST_GUARD, "")})
    witness = "#[test]\nfn negative() {\n    assert!(bank::withdraw(10, -1).is_err());\n}\n"
    outcome = prove(test="cargo test", witness=witness, name="witness.rs", place="tests/")
    assert_lost(outcome, "negative", "assertion failed")


def test_cargos_inline_tests_run_in_their_old_version(prove, repo, cargo):
    repo.commit(CARGO)
    repo.write(
        {"src/lib.rs": RUST.replace("balance - amount", "balance - amount - 1").replace("Ok(7)", "Ok(6)")}
    )
    outcome = prove(test="cargo test --lib")
    assert "the old `tests::pays` passes on the base and fails on the new code" in outcome.said


def test_a_language_with_no_parser_is_cut_by_lines():
    guard = '  [ "$1" -gt 0 ] || return 1\n'
    old = f"withdraw() {{\n{guard}  echo paid\n}}\n"
    tests = '. ./bank.lib; echo 1..1; withdraw -1 && echo "not ok 1 - negative" || echo "ok 1 - negative"'
    base, head = (Memory({"bank.lib": text.encode()}) for text in (old, old.replace(guard, "")))
    finding = Finding(
        id="1", rule="check-dropped", severity="warning", message="", before=Span("bank.lib", 2, 2)
    )
    result = Result(verdict="fail", base="", head="", findings=(finding,), unread=(), ledger=(), examined=())
    (proved,) = run.prove(result, base, head, f"sh -c '{tests}'").findings
    assert (proved.settled, proved.proof.cut) == ("lost", "line 2 removed")


def test_unittest(prove, lost):
    witness = (
        "import unittest, bank\nclass T(unittest.TestCase):\n    def test_negative(self):\n"
        "        self.assertRaises(ValueError, bank.withdraw, 10, -1)\n"
    )
    outcome = prove(test=f"{sys.executable} -m unittest -v", witness=witness)
    assert_lost(outcome, "test_negative", "ValueError not raised")


@pytest.mark.parametrize("report", ["out/report.xml", "/tmp/report.xml"])
def test_any_runner_that_writes_junit_xml(prove, repo, report):
    runner = """import sys, pathlib, bank
try:
    bank.withdraw(10, -1)
    failure = '<failure message="accepted"/>'
except ValueError:
    failure = ""
report = pathlib.Path(sys.argv[2])
report.parent.mkdir(exist_ok=True)
report.write_text(f'<testsuite><testcase name="negative">{failure}</testcase></testsuite>')
"""
    stale = '<testsuite><testcase name="negative"><skipped/></testcase></testsuite>'
    repo.commit({"bank.py": bank.WHOLE, "run.py": runner, "old.xml": stale})
    repo.write({"bank.py": bank.LOST})
    assert_lost(prove(test=f"{sys.executable} run.py --xml {report}"), "negative", "accepted")
