"""What the Stop hook costs, beside proof-of-done's. Each call is a new process, as it is under a host.

python -m benchmarks.hooks --peer PATH/TO/proof-of-done
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.claims.builders import PASSED, ClaudeLog
from tests.hooks.shop import DROPPED, FILES, ORIGINAL

MEGABYTES = 50
ANSWER = "The limit is set in bank.py."
CLAIM = "I simplified withdraw. All tests pass."
# What its plugin starts, less the shell script around it. This is quicker than its `hook` command.
PEER_ENTRY = "import sys; from proof_of_done.hook import main; sys.exit(main(['stop']))"


def long_log(path: Path, repo: Path, runs_tests: bool) -> ClaudeLog:
    """Turns that read, edit, search and test, until the log is long enough."""
    log, size = ClaudeLog(path, str(repo)), 0
    while size < MEGABYTES * 1e6:
        start = len(log.lines)
        log.prompt("Tidy the next module.").say("I will read it first.")
        log.result(log.call("Read", file_path=f"{repo}/bank.py"), ORIGINAL * 25, type="text")
        log.run("grep -rn withdraw .", "./bank.py:1:def withdraw(balance, amount, frozen=False):\n" * 30)
        log.edit("bank.py", originalFile=ORIGINAL * 25)
        if runs_tests:
            log.run("pytest -q", PASSED)
        log.say("I have tidied it.")
        size += sum(map(len, log.lines[start:]))
    return log


class Bench:
    def __init__(self, scratch: Path, peer: Path, modules: int):
        self.repo = scratch / f"shop-{modules}"
        homes = dict.fromkeys(("HOME", "TMPDIR", "CLAUDE_CONFIG_DIR", "CODEX_HOME"), str(scratch))
        self.env = {"PATH": os.environ["PATH"], **homes}
        self.commands = {
            "tieout": [Path(sys.executable).with_name("tieout"), "hook", "run", "claude-code"],
            "peer": [peer.absolute().with_name("python"), "-I", "-c", PEER_ENTRY],
        }
        (self.repo / "lib").mkdir(parents=True)
        for name, content in (FILES | {f"lib/m{n}.py": f"N = {n}\n" for n in range(modules)}).items():
            (self.repo / name).write_text(content)
            os.utime(self.repo / name, (0, 1e9))  # Git rereads a file that is as new as its index.
        for words in ("init -q", "add -A", "-c user.name=A -c user.email=a@example.com commit -qm Start"):
            subprocess.run(["git", *words.split()], cwd=self.repo, env=self.env, check=True)

    def call(self, tool: str, event: str, **fields) -> tuple[float, dict]:
        """CPU milliseconds, those of git included, and the answer."""
        payload = json.dumps({"hook_event_name": event, "cwd": str(self.repo), **fields}).encode()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        answer = subprocess.check_output(self.commands[tool], input=payload, cwd=self.repo, env=self.env)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return (sum(after[:2]) - sum(before[:2])) * 1000, json.loads(answer or "{}")

    def compare(self, title: str, log: Path, message: str, rounds: int, blocks: bool, code: str = ORIGINAL):
        times = {tool: [] for tool in self.commands}
        for turn in range(rounds + 1):  # The first round fills the caches of both.
            session = {"session_id": f"{title}-{turn}", "transcript_path": str(log)}
            self.call("tieout", "SessionStart", **session)
            if code != ORIGINAL:
                (self.repo / "bank.py").write_text(code)
            for tool, spent in times.items():
                stop = {"last_assistant_message": message, "stop_hook_active": False}
                cost, answer = self.call(tool, "Stop", **session, **stop)
                if ("reason" in answer) != blocks or (tool == "tieout" and "systemMessage" in answer):
                    raise SystemExit(f"{title}: {tool} gave the wrong answer: {answer}")
                spent.append(cost)
            if code != ORIGINAL:
                (self.repo / "bank.py").write_text(ORIGINAL)
        ours, theirs = (median(spent[1:]) for spent in times.values())
        print(f"{title:<46} {ours:>6.0f} ms {theirs:>10.0f} ms {theirs / ours:>6.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    peer = shutil.which("proof-of-done")
    parser.add_argument("--peer", type=Path, default=peer, required=not peer, help="proof-of-done 0.1.1")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        bench = Bench(scratch, args.peer, modules=300)
        print(f"{'Median CPU time of a Stop':<46} {'tieout':>9} {'proof-of-done':>13} {'ratio':>6}")
        log = long_log(scratch / "a.jsonl", bench.repo, runs_tests=True)
        bench.compare("no claim, no change", log.save(), ANSWER, 40, False)
        large = Bench(scratch, args.peer, modules=10_000)
        large.compare("the same among 10,000 files", log.path, ANSWER, 20, False)
        bench.compare("50 MB log, a backed claim", log.say(CLAIM).save(), CLAIM, 5, False)
        stale = log.prompt().edit("bank.py").say(CLAIM).save()
        bench.compare("50 MB log, a stale claim", stale, CLAIM, 5, True)
        bench.compare("50 MB log, a stale claim and a dropped guard", stale, CLAIM, 5, True, DROPPED)
        untested = long_log(scratch / "b.jsonl", bench.repo, runs_tests=False).say(CLAIM).save()
        bench.compare("50 MB log, a claim and no test run at all", untested, CLAIM, 5, True)


if __name__ == "__main__":
    main()
