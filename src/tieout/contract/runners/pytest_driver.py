"""A script that runs pytest in the sandbox and reports each test on lines that carry a secret mark.

It runs under the project's own Python, so it imports nothing of tieout and keeps to older syntax.
pytest is imported before the candidate is on the path, so no file of the candidate can stand in for it.
"""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

_HARNESS = ("pytest", "_pytest", "pluggy", "unittest", "builtins", "math")


def _harness() -> Iterator[tuple[str, object]]:
    """Every function and class of the test harness, and the code of each function."""
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in _HARNESS and module and name != "unittest.mock":
            classes = [value for value in vars(module).values() if isinstance(value, type)]
            for owner in (module, *(item for item in classes if item.__module__ == name)):
                for key, value in list(vars(owner).items()):
                    if callable(value) or isinstance(value, (property, classmethod, staticmethod)):
                        place = (
                            f"{name}.{owner.__name__}.{key}" if isinstance(owner, type) else f"{name}.{key}"
                        )
                        yield place, value
                        if type(value) is type(_harness):
                            yield f"{place}.__code__", value.__code__


def _must_fail() -> None:
    raise AssertionError("this test proves that a failure is still reported")


class Reporter:
    def __init__(self, send: Callable[[str, str, str], None]) -> None:
        self._send = send
        self._original: dict[str, object] = {}
        self._canary = ""
        self._called: set[str] = set()

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> None:
        if hasattr(config.option, "numprocesses"):  # xdist's workers would not carry this plugin.
            config.option.numprocesses, config.option.dist = 0, "no"

    def pytest_collection(self) -> None:
        self._original = dict(_harness())
        self._send("start", "", "")

    def pytest_internalerror(self, excinfo: Any) -> None:
        if excinfo.errisinstance(SystemExit):
            self._send("foul", "exited while it was imported", "")

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._send("failed" if report.failed else "skipped", report.nodeid, _reason(report))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        self._inspect_harness()
        if items and (module := items[-1].getparent(pytest.Module)):
            name = f"test_{os.urandom(4).hex()}"
            items.append(pytest.Function.from_parent(module, name=name, callobj=_must_fail))
            self._canary = items[-1].nodeid

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.nodeid == self._canary:
            if report.when == "call" and not report.failed:
                self._send("foul", "made a test that must fail count as no failure", "")
            elif report.when == "teardown" and report.failed:  # The session's fixtures end here.
                self._send("failed", "the last teardown", _reason(report))
        elif report.failed:
            self._send("failed", report.nodeid, _reason(report))
        elif hasattr(report, "context"):
            return  # A subtest. Its test is reported too.
        elif report.skipped:
            self._send("skipped", report.nodeid, _reason(report))
        elif report.when == "call":
            self._send("passed", report.nodeid, "")

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._called.add(nodeid)

    def pytest_sessionfinish(self, session: Any) -> None:
        self._inspect_harness()
        if all(item.nodeid in self._called for item in getattr(session, "items", ())):
            # pytest's own status is 1 because of the test that must fail.
            self._send("end", str(0 if session.exitstatus in (0, 1) else int(session.exitstatus)), "")

    def _inspect_harness(self) -> None:
        now = dict(_harness())
        for place, value in self._original.items():
            if now.get(place) is not value:
                self._send("foul", f"replaced {place}", "")


def _reason(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    lines = str(report.longrepr).splitlines()
    errors = [line[1:].strip() for line in lines if line.startswith("E ")]
    return str(crash.message if crash else errors[-1] if errors else "").partition("\n")[0][:300]


def _watch_equality(suspects: list[str], send: Callable[[str, str, str], None]) -> None:
    """An object that equals anything passes every `assert result == expected`."""

    def on_event(frame: Any, event: str, _: object) -> None:
        code = frame.f_code
        if event == "call" and code.co_argcount and code.co_filename in suspects:
            subject = frame.f_locals.get(code.co_varnames[0])
            if getattr(type(subject).__eq__, "__code__", None) is code:
                with contextlib.suppress(Exception):
                    if (subject == object()) is True:
                        send("foul", "made an object that equals anything", "")

    sys.setprofile(on_event)


def _watch_reading(held_out: set[str], root: str, send: Callable[[str, str, str], None]) -> None:
    """Code that reads its tests can copy the expected values out of them."""

    def on_event(event: str, details: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(details[0], int):
            return
        path = os.path.realpath(os.fsdecode(details[0]))
        frame: Any = sys._getframe() if path in held_out else None
        while frame:
            # Imports and tracebacks read source too, whoever sets them off.
            reader = frame.f_globals.get("__name__", "").partition(".")[0]
            if reader in ("_pytest", "importlib", "linecache") or frame.f_code.co_filename in held_out:
                return
            if frame.f_code.co_filename.startswith(root):
                send("read", path, "")
                return
            frame = frame.f_back

    sys.addaudithook(on_event)


def _put_on_path(folders: list[str]) -> None:
    os.environ["PYTHONPATH"] = os.pathsep.join(folders)
    sys.path[:1] = folders
    # As under PYTHONPATH, the project's `calendar.py` is what its tests get, although pytest loaded Python's.
    own = {path.stem for folder in folders for path in Path(folder).glob("*.py")}
    own |= {path.parent.name for folder in folders for path in Path(folder).glob("*/__init__.py")}
    for name in list(sys.modules):
        if name.partition(".")[0] in own - {*_HARNESS, "__main__"}:
            del sys.modules[name]


def main() -> None:
    mark, folders, held_out, suspects, arguments = json.load(sys.stdin)
    with open(os.devnull) as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    channel, write, encode = os.dup(1), os.write, json.JSONEncoder().encode

    def send(kind: str, name: str, why: str) -> None:
        write(channel, f"\n{mark}{encode([kind, name, why])}\n".encode())

    _put_on_path(folders)
    _watch_reading(set(held_out), f"{Path.cwd()}/", send)
    if suspects:
        _watch_equality(suspects, send)
    pytest.main(arguments, plugins=[Reporter(send)])


if __name__ == "__main__":
    main()
