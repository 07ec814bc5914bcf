"""`tieout claims` beside `proof-of-done audit`, and its memory as the logs multiply.

python -m benchmarks.claims_speed --clones DIR --peer PATH/TO/proof-of-done
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import common
from benchmarks.claims import extract

ROUNDS = 5
COPIES = 8
# A child's `ru_maxrss` starts at its parent's, so the child reports its own peak, as Linux counts it.
_PEAK = """import sys; from tieout.cli.main import main; main(["claims", sys.argv[1]])
print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])"""


def run(command: list, home: Path) -> tuple[float, str, float]:
    """CPU seconds, standard output, and seconds by the clock."""
    env = {"PATH": os.environ["PATH"]} | dict.fromkeys(("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"), str(home))
    before = os.times()
    done = subprocess.run(command, cwd=home, env=env, stdout=subprocess.PIPE, text=True, check=False)
    after = os.times()
    if done.returncode not in (0, 1, 3):
        raise SystemExit(f"{command} exited with {done.returncode}")
    return sum(after[2:4]) - sum(before[2:4]), done.stdout, after.elapsed - before.elapsed


def peak_megabytes(path: Path, home: Path) -> float:
    return int(run([sys.executable, "-c", _PEAK, path], home)[1].split()[-1]) / 1024


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--peer", type=Path, required=True, help="the proof-of-done 0.1.1 program")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, logs = Path(scratch), Path(scratch, "all", "0")
        entries = extract(args.clones, logs)
        megabytes = sum(entry["bytes"] for entry in entries) / 1e6
        ours = [sys.executable, "-m", "tieout", "claims", "--format", "json"]
        commands = {
            "tieout": [*ours, logs],
            "proof-of-done": [args.peer.absolute(), "audit", "--format", "json", logs],
        }
        rounds = [{name: run(command, home) for name, command in commands.items()} for _ in range(ROUNDS)]
        for title, field in (("of CPU", 0), ("by the clock", 2)):
            best = {name: min(each[name][field] for each in rounds) for name in commands}
            for name, seconds in best.items():
                print(f"{name:<14} {seconds:.2f} s {title}: {megabytes / seconds:.0f} MB/s")
            print(f"ratio          {best['proof-of-done'] / best['tieout']:.1f}")
        for copy in range(1, COPIES):
            shutil.copytree(logs, logs.with_name(str(copy)), copy_function=os.link)
        largest = logs / max(entries, key=lambda entry: entry["bytes"])["name"]
        for title, path in (
            ("the largest log", largest),
            ("all logs", logs),
            (f"{COPIES} copies of all", logs.parent),
        ):
            print(f"peak memory, {title}: {peak_megabytes(path, home):.0f} MB")


if __name__ == "__main__":
    main()
