import fcntl
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import tieout
from tests.jail import needs_jail
from tieout.errors import TieoutError
from tieout.sandbox import Jail, bare_environment, python_folders, run, where_possible

# Leaves its session and its parent, and holds a lock for as long as it lives.
DAEMON = """
import fcntl, os, sys, time
lock = open("lock", "w")
fcntl.flock(lock, fcntl.LOCK_EX)
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        open("ready", "w").close()
        time.sleep(60)
    os._exit(0)
while not os.path.exists("ready"):
    time.sleep(0.01)
time.sleep(float(sys.argv[1]))
"""


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture(params=["none", pytest.param("bubblewrap", marks=needs_jail)])
def jail(request, work):
    return Jail(readable=python_folders(), writable=[work]) if request.param == "bubblewrap" else None


def shell(script, work, jail, **options):
    return run(["sh", "-c", script], cwd=work, env=bare_environment(work), jail=jail, **options)


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_unlocked(path):
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def test_input_output_status_and_isolation_are_reported(work, jail):
    done = shell("cat; echo oops >&2; exit 3", work, jail, stdin=b"x" * 200_000)
    assert (done.status, done.stopped, done.stdout, done.stderr) == (3, None, b"x" * 200_000, b"oops\n")
    assert done.isolation == ("bubblewrap" if jail else "none")


def test_the_users_environment_is_not_passed_on(work, jail, monkeypatch):
    monkeypatch.setenv("SOME_KEY", "swordfish")
    output = shell("env", work, jail).stdout
    assert b"TZ=UTC" in output
    assert b"swordfish" not in output


@pytest.mark.parametrize("script", ["sleep 60", "exec >&- 2>&-; sleep 60"])
def test_a_slow_command_is_stopped_and_has_no_status(work, jail, script):
    done = shell(script, work, jail, seconds=0.3)
    assert (done.status, done.stopped) == (None, "timeout")


def test_endless_output_is_cut(work, jail):
    done = shell("yes", work, jail, output_limit=1000)
    assert (done.status, done.stopped, len(done.stdout)) == (None, "output", 1000)


def test_a_missing_program_is_not_an_exit_status(work, jail):
    done = run(["no-such-program"], cwd=work, env=bare_environment(work), jail=jail)
    assert (done.status, done.stopped) == (None, "not-started")
    assert b"no-such-program" in done.stderr


def test_death_by_signal_is_a_failing_status(work, jail):
    assert shell("kill -9 $$", work, jail).status == 137


@pytest.mark.parametrize(("linger", "stopped"), [("0", None), ("60", "timeout")])
def test_a_daemon_dies_with_the_command(work, jail, linger, stopped):
    command = [sys.executable, "-S", "-c", DAEMON, linger]
    done = run(command, cwd=work, env={}, jail=jail, seconds=2 if stopped else 60)
    assert done.stopped == stopped
    assert eventually(lambda: is_unlocked(work / "lock"))


def test_a_daemon_dies_when_tieout_is_killed(work, jail):
    script = (
        "import sys; from pathlib import Path; from tieout.sandbox import *; here = Path.cwd();"
        f"jail = Jail(readable=python_folders(), writable=[here]) if {bool(jail)} else None;"
        f"run([sys.executable, '-c', {DAEMON!r}, '60'], cwd=here, env={{}}, jail=jail)"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=work) as parent:
        assert eventually((work / "ready").exists)
        assert not is_unlocked(work / "lock")
        parent.kill()
    assert eventually(lambda: is_unlocked(work / "lock"))


@needs_jail
def test_a_jail_shows_only_what_is_listed(work, tmp_path):
    for name in ("unlisted/key", "shown/file", "shown/private/key", "shown/key"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name + "\n")
    (tmp_path / "alias").symlink_to("shown")
    hidden = [tmp_path / "shown/private", tmp_path / "shown/key"]
    jail = Jail(readable=[tmp_path / "alias"], writable=[work], hidden=hidden)
    assert shell("cat ../*/key ../*/private/key ../alias/file", work, jail).stdout == b"shown/file\n"


@needs_jail
def test_only_writable_folders_change_and_the_innermost_decides(work):
    (work / "tests").mkdir()
    shell("touch made tests/made ../made", work, Jail(readable=[work / "tests"], writable=[work]))
    assert [path.relative_to(work.parent) for path in work.parent.rglob("made")] == [Path("work/made")]


@needs_jail
def test_the_bundled_references_are_hidden_in_a_readable_installation(work):
    package = Path(tieout.__file__).parent
    listed = shell(f"find '{package}' -type f", work, Jail(readable=[package], writable=[work])).stdout
    assert b"/errors.py" in listed
    assert b"/bundled/" not in listed


@needs_jail
@pytest.mark.parametrize("network", [True, False])
def test_the_network_is_there_only_when_asked_for(work, network):
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = f"import socket; socket.create_connection({server.getsockname()})"
        jail = Jail(readable=python_folders(), writable=[work], network=network)
        done = run([sys.executable, "-c", script], cwd=work, env={}, jail=jail)
    assert done.status == (0 if network else 1)


def test_a_jail_that_cannot_be_made_is_refused_not_dropped(work, monkeypatch):
    monkeypatch.setenv("PATH", str(work))
    with pytest.raises(TieoutError, match="bubblewrap is not installed"):
        run(["true"], cwd=work, env={}, jail=Jail())


@pytest.mark.parametrize(
    ("switch", "remedy"), [("1\n", "bwrap-userns-restrict"), ("0\n", "allow unprivileged")]
)
def test_running_without_a_jail_is_said_once_with_the_cause_and_its_remedy(
    work, monkeypatch, capsys, switch, remedy
):
    (work / "bwrap").write_text(
        "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n"
    )
    (work / "bwrap").chmod(0o755)
    (work / "switch").write_text(switch)
    monkeypatch.setenv("PATH", str(work))
    monkeypatch.setattr("tieout.sandbox.jail._APPARMOR_SWITCH", work / "switch")
    assert [where_possible(Jail()), where_possible(Jail())] == [None, None]
    [said] = capsys.readouterr().err.splitlines()
    assert all(part in said for part in ("without a sandbox", "uid map", remedy))
    assert ("AppArmor" in said) == (switch == "1\n")
