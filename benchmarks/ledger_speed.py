"""Whole-process cost of `tieout check` on one core, as ratios in one run: beside a release, and by size."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import clone, parser

TIEOUT = [str(Path(sys.executable).with_name("tieout")), "check"]
CHANGES = {"The Oakridge case": ("e276a820", "5a10285f"), "927 files": ("0b2c4079", "c291c540")}


def run_once(command, home, cwd):
    environment = {"PATH": os.environ["PATH"], "HOME": home, "CLAUDE_CONFIG_DIR": home, "CODEX_HOME": home}
    start = time.perf_counter()
    child = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment, cwd=cwd
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1, 3):
        raise SystemExit(f"{command} exited with status {child.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def race(commands, home, runs, cwd=None):
    """The median seconds and the peak megabytes of each command, run in turns after one warm-up."""
    rounds = [[run_once(command, home, cwd) for command in commands] for _ in range(runs + 1)][1:]
    return [
        (statistics.median(t for t, _ in each), max(mb for _, mb in each))
        for each in zip(*rounds, strict=True)
    ]


def write_guards(folder, guards, per_function):
    """Near-identical guards. The change moves them, renames their subject and drops 1 in 100."""
    for side, name, subject in (("old", "rules", "order"), ("new", "policy", "request")):
        lines = []
        for n in range(guards):
            lines += [f"def check_{n}({subject}):"] if n % per_function == 0 else []
            if side == "old" or n % 100 != 5:
                lines += [f"    if {subject}.field_{n} > {n % 7}:", '        raise ValueError("too large")']
        (folder / side).mkdir(parents=True)
        (folder / side / f"{name}.py").write_text("\n".join(lines) + "\n")
    return [*TIEOUT, folder / "old", folder / "new"]


def main():
    options = parser(__doc__)
    options.add_argument("--released", required=True, help="the program of another release")
    options.add_argument("--runs", type=int, default=7)
    args = options.parse_args()
    oakridge = clone(args.clones, "RankOneLabs/oakridge").resolve()
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as home:
        for name, ends in CHANGES.items():
            commands = [[*each, *ends, "--repo", oakridge] for each in (TIEOUT, [args.released, "check"])]
            (ours, memory), (theirs, their_memory) = race(commands, home, args.runs)
            print(
                f"{name}: {ours:.2f} s and {memory:.0f} MB;",
                f"released {theirs:.2f} s and {their_memory:.0f} MB; {ours / theirs:.2f} of its time",
            )
        for shape, per_function in (("10 to a function", 10), ("all in one function", 10**9)):
            commands = [write_guards(Path(home, f"{shape} {n}"), n, per_function) for n in (1000, 10_000)]
            (small, _), (large, _) = race(commands, home, 3)
            print(
                f"1,000 and 10,000 guards, {shape}: {small:.2f} s, {large:.2f} s: {large / small:.1f} times"
            )


if __name__ == "__main__":
    main()
