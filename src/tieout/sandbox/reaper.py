"""A script that runs a command and leaves none of its descendants alive, where there is no jail to do so.

Usage: reaper.py LIFELINE STATUS COMMAND...; the first two are file descriptors. The lifeline closes when
tieout stops the command or dies, even of SIGKILL. The exit status is reported as bubblewrap reports it.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading

_PR_SET_CHILD_SUBREAPER = 36


def _adopt_orphans() -> None:
    """On Linux, become the parent of each descendant that loses its own: no daemon slips away."""
    with contextlib.suppress(ImportError, AttributeError, OSError):
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _children() -> list[int]:
    found = []
    with contextlib.suppress(OSError):
        for entry in os.scandir("/proc"):
            if entry.name.isdigit():
                with contextlib.suppress(OSError, IndexError), open(f"{entry.path}/stat", "rb") as stat:  # noqa: PTH123
                    if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                        found.append(int(entry.name))
    return found


def _kill_group(leader: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(leader, signal.SIGKILL)


def main(lifeline: int, status: int, command: list[str]) -> None:
    _adopt_orphans()
    try:
        child = subprocess.Popen(command, start_new_session=True)
    except OSError as error:
        sys.exit(f"cannot start {command[0]}: {error.strerror}")

    def watch() -> None:
        os.read(lifeline, 1)
        _kill_group(child.pid)

    threading.Thread(target=watch, daemon=True).start()
    code = child.wait()
    _kill_group(child.pid)
    while orphans := _children():
        for orphan in orphans:
            with contextlib.suppress(OSError):
                os.kill(orphan, signal.SIGKILL)
                os.waitpid(orphan, 0)
    with contextlib.suppress(OSError):
        os.write(status, b'{"exit-code": %d}\n' % (code if code >= 0 else 128 - code))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
