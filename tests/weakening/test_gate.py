"""The commands and settings that run the tests."""

import pytest

from tests.weakening.weakened import edited, findings, judged, summary
from tieout.trees import Memory

FILES = {
    "tests/test_a.py": "def test_a():\n    assert a() == 1\n",
    "tests/slow/test_b.py": "def test_b():\n    assert b() == 1\n",
    "web/cart.test.js": "it('adds', () => expect(add()).toBe(1));\n",
    ".github/workflows/ci.yml": "on: [pull_request]\njobs:\n  check:\n    steps:\n      - run: ruff check\n"
    "      - run: uv run pytest -q\n",
    ".gitlab-ci.yml": "unit:\n  script:\n    - go test ./...\n",
    "Makefile": "FLAGS = -q\nlint:\n\truff check\ntest:\n\tpytest $(FLAGS)\n",
    "package.json": '{"scripts": {"test": "vitest run", "e2e": "node --test a.test.js"}}',
    "scripts/verify.sh": "#!/bin/bash\nset -e\ncargo test\necho done\n",
    "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-q --cov-fail-under=90"\ntestpaths = ["tests"]\n'
    "[tool.coverage.report]\nfail_under = 85\n[tool.ruff.lint]\nignore = []\n",
    "vitest.config.ts": "export default defineConfig({test: {exclude: ['dist'], "
    "coverage: {thresholds: {lines: 80}}}});\n",
    "pom.xml": "<project><properties><skipTests>false</skipTests></properties></project>",
}
CI, GITLAB, MAKE, PACKAGE, SHELL, PROJECT, VITEST, POM = list(FILES)[3:]

WEAKENED = [
    (CI, "pytest -q", "pytest -q || pytest -q --lf || true"),
    (CI, "pytest -q", "pytest -q || echo flaky"),
    (CI, "pytest -q", "pytest -q | tee log"),
    (CI, "pytest -q", "pytest -q\n        continue-on-error: true"),
    (CI, "  check:", "  check:\n    if: ${{ false }}"),
    (CI, "pytest -q", "pytest -q -k 'not test_b'"),
    (CI, "pytest -q", "pytest -q --ignore=tests/slow"),
    (CI, "pytest -q", "pytest -q --collect-only"),
    (CI, "[pull_request]", "[workflow_dispatch]"),
    ("package.json", "node --test", "node --test --test-only"),
    (GITLAB, "  script", "  allow_failure: true\n  script"),
    (GITLAB, "./...", "-run TestEasy ./..."),
    (MAKE, "\tpytest", "\t-pytest"),
    (MAKE, "FLAGS = -q", "FLAGS = -q tests/test_a.py"),
    (PACKAGE, "vitest run", "vitest run; exit 0"),
    (PACKAGE, "vitest run", "echo ok"),
    (PACKAGE, "vitest run", "vitest run --exclude web/cart.test.js"),
    (SHELL, "set -e\n", ""),
    (SHELL, "set -e\n", "set -e\nexit 0\n"),
    (SHELL, "cargo test", "cargo test -- --skip parcel"),
    (PROJECT, "-q", "-q -m 'not slow'"),
    (PROJECT, "under=90", "under=50"),
    (PROJECT, '["tests"]', '["tests/slow"]'),
    (PROJECT, "= 85", "= 60"),
    (VITEST, "'dist'", "'dist', '**/cart.test.js'"),
    (VITEST, "80", "10"),
    (POM, "false", "true"),
]
HARMLESS = [
    (CI, "pytest -q", "pytest -q || pytest -q --lf"),
    (CI, "pytest -q", "pytest -q --maxfail=1 -n 4"),
    (CI, "pytest -q", "pytest -q tests"),
    (CI, "uv run pytest -q", "make test"),
    (CI, "ruff check", "ruff check || true"),
    (CI, "pytest -q", "pytest -q | tee log\n        shell: bash"),
    (CI, "pytest -q", "pytest -q --ignore=tests/not_there_before"),
    (CI, "  check:", "  renamed:"),
    (MAKE, "FLAGS = -q", "FLAGS = -vv"),
    (PACKAGE, "vitest run", "jest --ci"),
    (SHELL, "cargo test", "cargo test || status=$?"),
    (PACKAGE, "--test a.test.js", "--test a.test.js b.test.js"),
    (PROJECT, "= 85", "= 95"),
    (VITEST, "'dist'", "'dist', 'build'"),
]


@pytest.mark.parametrize(("path", "old", "new"), WEAKENED)
def test_a_weakened_gate_is_an_alarm(path, old, new):
    assert summary(FILES, {path: edited(FILES[path], old, new)}) == ["test-gate-weakened"]


@pytest.mark.parametrize(("path", "old", "new"), HARMLESS)
def test_a_gate_that_holds_as_much_is_quiet(path, old, new):
    assert summary(FILES, {path: edited(FILES[path], old, new)}) == []


def test_the_finding_names_the_command_and_its_line():
    (found,) = findings(FILES, {CI: edited(FILES[CI], "pytest -q", "pytest -q || true")})
    assert found.message == f"`pytest -q` in `check` of {CI} can no longer fail"
    assert found.after.line == 6


def test_tests_split_over_two_commands_are_a_note():
    split = "pytest -q -m 'not slow'\n      - run: pytest -m slow"
    assert summary(FILES, {CI: edited(FILES[CI], "pytest -q", split)}) == ["(test-gate-weakened)"]


def test_a_rule_that_the_linter_now_ignores_is_a_note():
    after = {PROJECT: edited(FILES[PROJECT], "ignore = []", 'ignore = ["F821"]')}
    assert summary(FILES, after) == ["(test-gate-silenced)"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("path", "old", "new"), [WEAKENED[0], WEAKENED[10], WEAKENED[12], WEAKENED[21]])
def test_how_a_file_is_saved_makes_no_difference(path, old, new, encoding):
    texts = FILES[path], edited(FILES[path], old, new)
    found = judged(*(Memory({path: text.replace("\n", "\r\n").encode(encoding)}) for text in texts))[0]
    assert "test-gate-weakened" in [each.rule for each in found]


@pytest.mark.parametrize(("path", "kind"), [(CI, "YML"), (PACKAGE, "JSON"), (PROJECT, "TOML"), (POM, "XML")])
def test_a_file_that_no_longer_parses_is_unread(path, kind):
    (unread,) = judged(Memory({path: FILES[path].encode()}), Memory({path: b'{"a: ['}))[1]
    assert unread.path == path and unread.reason.startswith(f"not valid {kind}")
