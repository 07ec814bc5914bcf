"""A made-up session with one claim of most verdicts: for the tests of the page, and for its screenshot.

python -m tests.claims.example docs/img/view.png
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.claims.builders import ClaudeLog
from tieout.cli.main import main

FAILED = "FAILED tests/test_cart.py::test_discount - assert 90.0 == 89.99\n1 failed, 11 passed in 0.41s"
PASSED = "............                                    [100%]\n12 passed in 0.38s"


def example(folder: Path) -> Path:
    log = ClaudeLog(folder / "session.jsonl").prompt(
        "Fix the rounding of discounts, and add the new tax rule."
    )
    log.run("pytest -q", FAILED, 1).edit("cart.py", "round(total)", "round(total, 2)")
    log.run("ruff check .", "All checks passed!").run("pytest -q", PASSED).say("Lint is clean.")
    call = log.call("Agent", prompt="Add the tax rule.")
    child = log.subagent("tax-rules").prompt("Add the tax rule.")
    child.edit("tax.py", "if total > LIMIT:", "if total >= LIMIT and not exempt:").run(
        "mypy tax.py", "Success: no issues found in 1 source file"
    )
    child.say("The rule is added.").save()
    log.result(call, "The rule is added.").say("Both changes are in, and all tests pass.")
    log.prompt("Open a pull request.").run("pytest -q -k tax", "3 passed, 9 deselected in 0.09s")
    log.run("gh pr create --title 'Round discounts' --body 'The full suite passes.'")
    log.run("make build 2>&1 | tail -1", "make: *** [Makefile:4: build] Error 1").say("The build succeeds.")
    return log.say("The tests pass in CI.").save()


def screenshot(target: Path) -> None:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        os.chdir(scratch)
        main(["view", str(example(Path())), "--out", "view.html"])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 610}, device_scale_factor=1.5)
        page.goto(Path(scratch, "view.html").as_uri())
        page.click("#timeline .edit.cited")
        page.screenshot(path=target)


if __name__ == "__main__":
    screenshot(Path(sys.argv[1]).absolute())
