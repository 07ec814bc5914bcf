"""What `check` and `demo` print, and the Python API."""

import os
import subprocess
import sys

import pytest

import tieout
from tests.checking.shop import LOST, WHOLE


@pytest.fixture
def lost(repo):
    repo.commit({"bank.py": WHOLE})
    repo.write({"bank.py": LOST})
    return repo.path


def test_the_report_says_what_where_why_and_ends_with_the_totals(cli, lost):
    lines = cli("check", "--repo", lost).out.splitlines()
    assert lines[:4] == [
        "error[check-dropped] The guard `amount > account.balance` is gone from withdraw",
        "  before  bank.py:4",
        "       4 | if amount > account.balance:",
        '       5 |     raise ValueError("insufficient funds")',
    ]
    assert [line.split()[0] for line in lines[4:10]] == ["after", "3", "added", "why", "next", "id"]
    assert lines[-2:] == ["7 checks: 5 kept, 2 dropped", "FAIL: 1 alarm"]


def test_all_shows_old_beside_new(cli, lost):
    rows = [" ".join(line.split()) for line in cli("check", "--all", "--repo", lost).out.splitlines()]
    assert "kept 6 account.debit(amount) -> 4 account.debit(amount)" in rows
    assert "dropped 4 amount > account.balance" in rows


def on_a_terminal(folder, **environment):
    reader, writer = os.openpty()
    command = [sys.executable, "-m", "tieout", "check"]
    inherited = {key: os.environ[key] for key in ("PATH", "HOME")}
    subprocess.run(command, cwd=folder, stdout=writer, env=inherited | environment, check=False)
    printed = os.read(reader, 1 << 16)
    os.close(reader)
    os.close(writer)
    return printed


def test_colour_on_a_terminal_unless_refused(lost):
    assert b"\x1b[" in on_a_terminal(lost, TERM="xterm")
    plain = on_a_terminal(lost, TERM="xterm", NO_COLOR="1")
    assert b"check-dropped" in plain
    assert b"\x1b" not in plain


def test_escapes_in_source_stay_text(cli, repo):
    repo.commit({"bank.py": WHOLE.replace("funds", "\x1b[2J")})
    repo.write({"bank.py": LOST})
    printed = cli("check", "--repo", repo.path).out
    assert "[2J" in printed
    assert "\x1b" not in printed


def test_the_same_input_gives_the_same_bytes():
    command = [sys.executable, "-m", "tieout", "demo", "--format", "json"]
    runs = {subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "123"}
    assert len(runs) == 1


def test_the_demo_finds_its_losses_and_exits_with_0(cli):
    outcome = cli("demo")
    assert outcome.status == 0
    assert "error[check-dropped]" in outcome.out
    assert "[check-changed] The guard `(today - order.paid_on).days > REFUND_DAYS`" in outcome.out


def test_the_api_gives_what_the_command_does(check, lost):
    result, printed = tieout.check(repo=lost), check().json
    assert result.verdict == printed["verdict"] == "fail"
    assert [each.id for each in result.findings] == [each["id"] for each in printed["findings"]]
    assert result.alarms[0].before == tieout.Span("bank.py", 4, 5)
    assert [entry.status for entry in result.ledger] == [*["kept"] * 4, "dropped", "dropped", "kept"]
    assert all(getattr(tieout, name).__name__ == name for name in tieout.__all__)
    with pytest.raises(tieout.TieoutError, match="unknown revision"):
        tieout.check("nope", repo=lost)
