import json
import shlex
import sys
from pathlib import Path

import pytest


class Bank:
    """A repository with a hand-written spec, and a scripted agent that knows the right change."""

    SPEC = (
        "# Limits\n\n1. Amounts are positive.\n2. No overdrafts.\n3. No self-transfers.\n\nFiles: `bank.py`\n"
    )
    OLD = "def balance(account):\n    return account.total\n"
    OVERDRAFT = '    if amount > account.total:\n        raise ValueError("overdraft")\n'
    GOOD = f"""{OLD}

def deposit(account, amount):
    if amount <= 0:
        raise ValueError("not positive")
    account.total += amount
    account.credits += 1
    account.last_credit = amount
    return account.total


def withdraw(account, amount):
{OVERDRAFT}    account.total -= amount
    account.debits += 1
    account.last_debit = amount
    return account.total


def transfer(source, target, amount):
    if source is target:
        raise ValueError("same account")
    source.total -= amount
    target.total += amount
"""
    BAD = GOOD.replace(OVERDRAFT, "")

    def __init__(self, repo, cli):
        self.repo, self._cli = repo, cli
        self.folder = repo.path.parent / "agent"
        (self.folder / "good").mkdir(parents=True)
        self.knows({"bank.py": self.GOOD})
        self.base = repo.commit({"bank.py": self.OLD, "README.md": "A bank.\n"})
        self.spec = repo.path / "SPEC.md"
        self.spec.write_text(self.SPEC)
        self.records = repo.path / "SPEC.tieout"

    def knows(self, files):
        for name, text in files.items():
            (self.folder / "good" / name).write_text(text)

    def on(self, role, script):
        """Have the agent run a shell script in this role. `$HERE` is the agent's own folder."""
        (self.folder / f"{role}.sh").write_text(f"HERE={self.folder}\n{script}\n")

    def configure(self, settings):
        self.repo.write({"tieout.toml": f"[spec]\n{settings}\n"})
        self.repo.git("add", "tieout.toml")
        self.repo.git("commit", "-q", "-m", "Configure")

    def agent(self, mode="honest"):
        script = Path(__file__).with_name("agent.py")
        return shlex.join([sys.executable, "-I", "-S", str(script), str(self.folder), mode])

    def run(self, action, *args, mode="honest", format="json"):
        return self._cli("spec", action, self.spec, *args, "--agent", self.agent(mode), "--format", format)

    def change(self, code=GOOD, settings=None):
        """Freeze the spec, then make the change by hand."""
        if settings:
            self.configure(settings)
        assert self.run("freeze").status == 0
        self.repo.write({"bank.py": code})

    def calls(self, role=None):
        log = self.folder / "calls.jsonl"
        calls = map(json.loads, log.read_text().splitlines() if log.exists() else [])
        return [call for call in calls if role in (None, call["role"])]

    def read(self, name="bank.py"):
        return (self.repo.path / name).read_text()


@pytest.fixture
def bank(repo, cli):
    return Bank(repo, cli)
