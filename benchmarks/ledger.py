"""Every figure of the ledger, for both parts of the corpus, with 95% intervals, beside another release."""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import guards
from benchmarks.common import cases, clone, hits, parser, trees
from tieout.filekinds import is_parsed
from tieout.stats import wilson

PARTS = ("development", "test")
FIRST_SIX = ("python", "typescript", "javascript", "go", "rust", "java")
_OPEN = ("changed", "dropped", "bypassed")
_AUTHOR = {f"GIT_{who}_{what}": "benchmark" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def check(program, repo, base, head, everything=False):
    command = [program, "check", base, head, "--repo", repo, "--format", "json", *["--all"] * everything]
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode not in (0, 1, 3):
        raise SystemExit(
            f"{' '.join(map(str, command))} exited with {done.returncode}: {done.stderr.decode()}"
        )
    report = json.loads(done.stdout)
    report["alarms"] = [each for each in report["findings"] if each["severity"] != "note"]
    report["open"] = [each for each in report.get("ledger", ()) if each.get("open", each["status"] in _OPEN)]
    return report


def loss(program, clones, case):
    report = check(program, clone(clones, case["repo"]), case["base"], case["head"], everything=True)

    def found(listed):
        return any(hits(each["before"], case) for each in listed), 1

    later = "languages parsed since" if is_parsed(case["path"]) else "languages with no parser"
    yield "Real losses listed", found(report["findings"] + report["open"])
    yield "In the first three findings", found(report["findings"][:3])
    yield (
        f"  {'the first six languages' if case['language'] in FIRST_SIX else later}",
        found(report["findings"][:3]),
    )
    yield "Real losses alarmed", found(report["alarms"])


def refactor(program, clones, case):
    report = check(program, clone(clones, case["repo"]), case["base"], case["head"], everything=True)
    yield "Clean refactors with no alarm", (not report["alarms"], 1)
    yield "Their entries left open", (len(report["open"]), len(report["ledger"]))
    for guard in guards.deletions(*trees(clones, case)):
        with tempfile.TemporaryDirectory() as scratch:
            head = _commit(scratch, clone(clones, case["repo"]), case, guard)
            alarms = check(program, scratch, case["base"], head)["alarms"]
        yield (
            "Guards deleted from them, alarmed",
            (any(hits(each["before"], guard.label) for each in alarms), 1),
        )


def _commit(scratch, source, case, guard):
    """The refactor less one guard, with its message, in a repository that borrows the clone's objects."""

    def git(*args, folder=scratch, given=None):
        done = subprocess.run(
            ["git", "-C", folder, *args],
            input=given,
            capture_output=True,
            check=True,
            env=os.environ | _AUTHOR,
        )
        return done.stdout.decode(errors="replace").strip()

    git("init", "-q", "--bare")
    objects = git("rev-parse", "--path-format=absolute", "--git-path", "objects", folder=source)
    Path(scratch, "objects/info/alternates").write_text(objects)
    git("read-tree", case["head"])
    git(
        "update-index",
        "--cacheinfo",
        "100644",
        git("hash-object", "-w", "--stdin", given=guard.source),
        guard.path,
    )
    message = git("log", "-1", "--format=%B", case["head"]).encode()
    return git("commit-tree", git("write-tree", "--missing-ok"), "-p", case["base"], given=message)


def ordinary(program, clones, case):
    report = check(program, clone(clones, case["repo"]), case["base"], case["head"])
    yield "Ordinary commits with an alarm", (bool(report["alarms"]), 1)


def measure(program, clones, part):
    kinds = {"dropped": loss, "clean": refactor, "ordinary": ordinary}
    jobs = [(kind, case) for name, kind in kinds.items() for case in cases(name, part)]
    totals = defaultdict(lambda: [0, 0])
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for found in pool.map(lambda job: list(job[0](program, clones, job[1])), jobs):
            for name, (count, whole) in found:
                totals[name][0] += count
                totals[name][1] += whole
    return totals


def cell(count, whole):
    if not whole:
        return ""
    low, high = wilson(count, whole)
    return f"{count:,} of {whole:,}: {count / whole:.0%} ({low:.0%} to {high:.0%})"


def main():
    options = parser(__doc__)
    options.add_argument("--released", help="the program of another release, installed somewhere of its own")
    options.add_argument("--part", choices=PARTS, help="default: both")
    args = options.parse_args()
    programs = {"This version": str(Path(sys.executable).with_name("tieout")), "Released": args.released}
    for part in [args.part] if args.part else PARTS:
        columns = {name: measure(each, args.clones, part) for name, each in programs.items() if each}
        print(f"| The {part} part | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
        for name in columns["This version"]:
            print(f"| {name} | {' | '.join(cell(*each[name]) for each in columns.values())} |")
        print(flush=True)


if __name__ == "__main__":
    main()
