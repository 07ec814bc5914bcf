"""How the cost of `tieout claims` grows when a log, or one command in it, is ten times as long.

python -m benchmarks.claims_growth
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.claims_speed import peak_megabytes, run
from tests.claims.builders import FAILED, PASSED, ClaudeLog

CLAIM = "All tests pass."


def cycles(log: ClaudeLog, number: int) -> None:
    log.edit(new=f"a < {number}").run("pytest", PASSED).say(CLAIM)


def cycles_with_failures(log: ClaudeLog, number: int) -> None:
    log.prompt().run("pytest", FAILED, 1).edit(new=f"a < {number}").run(f"pytest -k t{number}", PASSED)
    log.say("All 4 tests pass.")


def edits_after_one_run(log: ClaudeLog, number: int) -> None:
    if not number:
        log.run("pytest", PASSED)
    log.prompt().edit(new=f"a < {number}").say(CLAIM)


def chain(log: ClaudeLog, kilobytes: int) -> None:
    link = "cd a && pytest -q && echo ok && "
    log.run(link * (kilobytes * 1000 // len(link)) + "true", f"{PASSED}\nok\n" * kilobytes).say(CLAIM)


def repeated(step):
    return lambda log, times: [step(log, number) for number in range(times)]


SHAPES = {
    "edit, run and claim cycles": (repeated(cycles), 500),
    "cycles with a failure and a subset": (repeated(cycles_with_failures), 500),
    "edits and claims after one run": (repeated(edits_after_one_run), 500),
    "KB in one && chain": (chain, 100),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        for title, (fill, size) in SHAPES.items():
            seconds = []
            for count in (size, 10 * size):
                fill(log := ClaudeLog(home / "session.jsonl").prompt(), count)
                command = [sys.executable, "-m", "tieout", "claims", log.save()]
                seconds.append(min(run(command, home)[0] for _ in range(2)))
                print(
                    f"{count:>5} {title}: {seconds[-1]:.2f} s of CPU, {peak_megabytes(log.path, home):.0f} MB"
                )
            print(f"      ratio {seconds[1] / seconds[0]:.1f}")


if __name__ == "__main__":
    main()
