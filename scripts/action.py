"""The GitHub Action: find the base, fetch what a shallow clone lacks, check once, and write every format."""

import os
import subprocess
import sys
from pathlib import Path

import tieout
from tieout.cli.console import Exit, emit, exit_for
from tieout.reports.check import html, json, markdown, sarif, text
from tieout.reports.terminal import plain

FILES = {
    "markdown": (markdown, "md"),
    "sarif": (sarif, "sarif"),
    "html": (html, "html"),
    "json": (json, "json"),
}
DEEPER = ("--deepen=50", "--deepen=1000", "--unshallow")
MOST_ANNOTATIONS = 10  # GitHub shows no more for one step.


def git(*args: str) -> str | None:
    done = subprocess.run(["git", *args], capture_output=True, text=True, errors="replace", check=False)
    return None if done.returncode else done.stdout.strip()


def find(revision: str) -> str | None:
    return git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")


def fetch(depth: str, *revisions: str) -> bool:
    options = ["--quiet", "--no-tags", "--no-recurse-submodules", *([depth] if shallow_commits() else [])]
    return git("fetch", *options, "--", "origin", *revisions) is not None


def fetch_tip(name: str) -> str | None:
    return find("FETCH_HEAD") if fetch("--depth=1", name.removeprefix("origin/")) else None


def shallow_commits() -> set[str]:
    file = Path(git("rev-parse", "--git-path", "shallow") or "")
    return set(file.read_text().split()) if file.is_file() else set()


def locate(name: str, head: str) -> str:
    """The commit of a branch, a tag, an id or `HEAD~2`, fetched if this clone lacks it."""
    if name.startswith("HEAD"):
        for depth in DEEPER:
            if found := find(name) or (fetch(depth, head) and find(name)):
                return found
    elif found := find(f"refs/remotes/origin/{name}") or find(name) or fetch_tip(name):
        return found
    raise tieout.TieoutError(
        f"cannot fetch the base '{name}'; check its name, or check out with `fetch-depth: 0`"
    )


def fork_point(base: str, head: str) -> str:
    """Deepen until every commit of the change is here: their trailers may hold waivers."""
    for depth in (*DEEPER, None):
        fork = git("merge-base", base, head)
        if fork and not shallow_commits() & set((git("rev-list", f"{fork}..{head}") or "").split()):
            return fork
        if not (depth and shallow_commits() and fetch(depth, head, base)):
            break
    raise tieout.TieoutError("cannot find where the change left its base; check out with `fetch-depth: 0`")


def command(name: str, message: str, **properties: object) -> str:
    """A workflow command, which nothing in its texts can end or add to."""

    def escaped(value: object) -> str:
        return plain(str(value)).replace("%", "%25")

    listed = ",".join(
        f"{k}={escaped(v).replace(':', '%3A').replace(',', '%2C')}" for k, v in properties.items()
    )
    return f"::{name} {listed}::{escaped(message)}\n"


def append(variable: str, content: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(content)


def publish(result: tieout.Result) -> None:
    folder = Path(os.environ["RUNNER_TEMP"], f"tieout-report-{os.urandom(4).hex()}")
    folder.mkdir(parents=True)
    append("GITHUB_OUTPUT", f"verdict={result.verdict}\n")
    for name, (module, suffix) in FILES.items():
        (file := folder / f"tieout.{suffix}").write_text(module.render(result), encoding="utf-8")
        append("GITHUB_OUTPUT", f"{name}={file}\n")
    append("GITHUB_STEP_SUMMARY", markdown.render(result))
    # The report quotes code, and the runner obeys any line of a log that looks like a command.
    token = os.urandom(16).hex()
    emit(f"::stop-commands::{token}\n{text.render(result)}::{token}::\n")
    for finding, place in list(zip(result.alarms, result.places, strict=False))[:MOST_ANNOTATIONS]:
        where = {"file": place.pin.span.path, "line": place.pin.span.line} if place.pin else {}
        said = f"{finding.message}. {finding.advice}"
        emit(command(finding.severity, said, **where, title=f"tieout {finding.rule} {finding.id}"))


def main() -> int:
    try:
        if not (head := find("HEAD")):
            raise tieout.TieoutError("there is no checkout here; run actions/checkout first")
        name = os.environ.get("TIEOUT_BASE") or os.environ.get("GITHUB_BASE_REF")
        # A push that creates a branch names forty zeros as the commit before it.
        before = os.environ.get("TIEOUT_BEFORE", "")
        name = name or (before if before.strip("0") else os.environ.get("TIEOUT_DEFAULT_BRANCH"))
        if not name:
            raise tieout.TieoutError("this event names no base; set the action's `base` input")
        result = tieout.check(fork_point(locate(name, head), head), head)
    except tieout.TieoutError as error:
        emit(command("error", str(error), title="tieout"))
        return Exit.USAGE
    publish(result)
    return exit_for(result.verdict)


if __name__ == "__main__":
    sys.exit(main())
