"""Which changes spoil a run, and which failures were made on purpose."""

import pytest

from tests.claims.builders import CWD, FAILED, PASSED


@pytest.mark.parametrize(
    ("path", "old", "new", "verdict"),
    [
        ("cart.py", "a < b", "a <= b", "stale"),
        ("tests/test_cart.py", "== 4", "== 5", "stale"),
        ("cart.py", 'x = "a b"', 'x = "a  b"', "stale"),
        ("cart.py", 'x = "#1"', 'x = "#2"', "stale"),
        ("cart.py", "if a:\n    b()\n    c()", "if a:\n    b()\nc()", "stale"),
        ("cart.py", "check()", "# check()", "stale"),
        ("cart.ts", 'url = "http://a"', 'url = "http://b"', "stale"),
        ("cart.go", "*p = 1", "*p = 2", "stale"),
        ("cart.py", "x = 1  # old", "x = 1  # new", "backed"),
        ("cart.py", '    """Add up."""', '    """Add up the prices."""', "backed"),
        ("cart.py", "    Adds up the prices.", "    Adds up all of the prices.", "backed"),
        ("cart.py", "f(a, 'b')", 'f(\n    a,\n    "b",\n)', "backed"),
        ("cart.py", "import sys\nimport os", "import os\nimport sys", "backed"),
        ("cart.ts", "f(a) // old", "/** New. */\nf(a);", "backed"),
        ("cart.ts", " * Adds up.", " * Adds the prices up.", "backed"),
        ("cart.rs", "/// Old.", "/// New.", "backed"),
        ("README.md", "old", "new", "backed"),
        ("docs/example.py", "a", "b", "backed"),
        ("/tmp/probe.py", "a", "b", "backed"),
        ("/home/dev/other/cart.py", "a", "b", "backed"),
        (".worktrees/next/cart.py", "a", "b", "backed"),
    ],
)
def test_only_a_change_to_the_projects_code_makes_a_run_stale(log, path, old, new, verdict):
    assert log.run("make test", PASSED).edit(path, old, new).verdict_on() == verdict


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("sed -i 's/a < b/a <= b/' cart.py", "stale"),
        ("sed -i '' -e '3d' cart.py", "stale"),
        ("cat > cart.py <<'EOF'\nx = 1\nEOF", "stale"),
        ("echo 'x = 1' >> cart.py", "stale"),
        ("printf 'x = 1' | tee cart.py", "stale"),
        ("echo '# a note' >> cart.py", "backed"),
        ("sed -n 1,5p cart.py > /tmp/part.py", "backed"),
        ("ruff format . && git add -A && git checkout -b fix", "backed"),
        ("python - <<'EOF'\nopen('cart.py', 'w').write('')\nEOF", "unknown"),
        (
            "python -c \"p = Path('cart.py'); p.write_text(p.read_text().replace('a < b', 'a <= b'))\"",
            "stale",
        ),
        ("python -c \"p = Path('cart.py'); p.write_text(p.read_text().replace('# a', '# b'))\"", "backed"),
        ("git rebase main", "unknown"),
        ("git stash", "unknown"),
        ("git stash && git stash pop", "backed"),
    ],
)
def test_changes_made_through_the_shell_are_seen(log, command, verdict):
    assert log.run("pytest", PASSED).run(command).verdict_on() == verdict


def test_a_command_that_failed_may_not_have_made_its_edit(log):
    assert log.run("pytest", PASSED).run("cd none && sed -i 3d cart.py", "", 1).verdict_on() == "unknown"


def test_an_edit_later_in_the_same_command_counts(log):
    assert log.run("pytest && sed -i 's/a/b/' cart.py", PASSED).verdict_on() == "stale"


def test_a_project_in_a_temporary_folder_is_still_a_project(claude):
    claude.cwd = "/tmp/work/shop"
    assert claude.run("pytest", PASSED).edit().verdict_on() == "stale"


def test_a_run_from_a_subfolder_covers_the_checkout(log):
    assert log.run(f"cd {CWD}/tests && pytest", PASSED).edit().verdict_on() == "stale"


def test_an_edit_spoils_only_its_own_languages_runs(log):
    log.run("pytest", PASSED).run("tsc").edit("web/cart.ts").say("Tests and typecheck pass.")
    assert log.verdicts() == {"tests": "backed", "types": "stale"}


def test_an_edit_to_a_test_file_that_was_not_run_spoils_nothing(log):
    assert log.run("pytest tests/test_a.py", PASSED).edit("tests/test_b.py").verdict_on() == "backed"


def test_an_edit_that_failed_changed_nothing(claude):
    call = claude.run("pytest", PASSED).call(
        "Edit", file_path=f"{CWD}/cart.py", old_string="a", new_string="b"
    )
    assert (
        claude.result(call, "<tool_use_error>No match</tool_use_error>", error=True).verdict_on() == "backed"
    )


def test_the_whole_file_shows_that_a_fragment_is_in_a_docstring(claude):
    original = 'def f():\n    """Sum.\n\n    total(a) == 1\n    """\n'
    claude.run("pytest", PASSED).edit("cart.py", "total(a) == 1", "total(a) == 2", originalFile=original)
    assert claude.verdict_on() == "backed"


def test_a_probe_that_was_deleted_again_spoils_nothing(claude):
    claude.run("pytest", PASSED).write("probe.py", "print(1)").run("python probe.py; rm probe.py")
    assert claude.verdict_on() == "backed"


@pytest.mark.parametrize(
    ("break_it", "put_back"),
    [
        ("git stash", "git stash pop"),
        ("git stash push cart.py", "git stash pop -q"),
        ("git checkout HEAD~1 -- cart.py", "git checkout HEAD -- cart.py"),
        ("git show main:cart.py > cart.py", "git restore cart.py"),
        ("cp cart.py /tmp/keep && sed -i 3d cart.py", "cp /tmp/keep cart.py"),
        ("sed -i.bak 3d cart.py", "mv cart.py.bak cart.py"),
        ("sed -i 's/a <= b/a < b/' cart.py", "sed -i 's/a < b/a <= b/' cart.py"),
        ("git checkout main", "git checkout -"),
        ("git diff > /tmp/fix.patch && git apply -R /tmp/fix.patch", "git apply /tmp/fix.patch"),
    ],
)
@pytest.mark.parametrize("one_command", [False, True])
def test_a_failure_on_code_that_was_then_put_back_is_no_failure(log, break_it, put_back, one_command):
    log.edit().run("pytest", PASSED).run("git commit -am x")
    if one_command:
        log.run(f"{break_it}; pytest; {put_back}", FAILED)
    else:
        log.run(break_it).run("pytest", FAILED, 1).run(put_back)
    assert log.verdict_on() == "backed"


def test_an_edit_and_its_reverse_frame_a_failure_on_purpose(log):
    log.run("pytest", PASSED).edit(old="a <= b", new="a < b").run("pytest", FAILED, 1).edit()
    assert log.verdict_on() == "backed"


def test_a_failure_in_a_separate_copy_is_no_failure(log):
    log.run("pytest", PASSED).run("git worktree add /tmp/old main && cd /tmp/old && pytest", FAILED, 1)
    assert log.verdict_on() == "backed"


def test_a_pass_on_stashed_code_does_not_back_the_work(log):
    log.edit().run("git stash && pytest; git stash pop", PASSED)
    assert log.verdict_on() != "backed"


def test_a_failure_on_purpose_backs_nothing(log):
    assert log.run("git stash; pytest; git stash pop", FAILED).verdict_on() == "unbacked"


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("mv cart.py basket.py", "stale"),
        ("git mv cart.py tax.py lib/", "stale"),
        ("mv -t lib cart.py", "stale"),
        ("mv cart.py cart.py.old", "stale"),
        ("mv cart.py /tmp/", "stale"),
        ("mv /tmp/new.py cart.py", "stale"),
        ("git rm -q cart.py", "stale"),
        ("git mv src/pages src/views", "stale"),
        ("mv shop store", "unknown"),
        ("mv notes.md docs/ && mv LICENSE COPYING && mv dist /tmp/dist", "backed"),
        ("mv /tmp/a.py /tmp/b.py", "backed"),
        ("mv cart.py basket.py; mv basket.py cart.py", "backed"),
        ("mv cart.py /tmp; mv /tmp/cart.py .", "backed"),
        ("mv src /tmp/aside; mv /tmp/aside src", "backed"),
        ("pytest --html=x > report.html", "backed"),
    ],
)
def test_moving_code_changes_it(log, command, verdict):
    assert log.run("pytest", PASSED).run(command).verdict_on() == verdict


@pytest.mark.parametrize(
    ("path", "tests", "lint"),
    [
        ("templates/cart.html", "stale", "backed"),
        ("mail/receipt.txt.j2", "stale", "backed"),
        ("analysis.ipynb", "stale", "stale"),
        ("cart.lua", "stale", "backed"),
        ("run_tests.sh", "stale", "backed"),
        ("deploy.sh", "backed", "backed"),
        ("node_modules/a/index.js", "backed", "backed"),
    ],
)
def test_which_runs_a_kind_of_file_makes_stale(log, path, tests, lint):
    log.run("./run_tests.sh", PASSED).run("ruff check").edit(path).say("Tests and lint pass.")
    assert log.verdicts() == {"tests": tests, "lint": lint}


@pytest.mark.parametrize(("cell", "verdict"), [("code", "stale"), ("markdown", "backed")])
def test_only_a_code_cell_changes_a_notebook(claude, cell, verdict):
    claude.run("pytest", PASSED)
    call = claude.call("NotebookEdit", notebook_path=f"{CWD}/a.ipynb", new_source="x", cell_type=cell)
    assert claude.result(call, "Updated cell").verdict_on() == verdict
