"""Fixtures that all tests share. No test sees the machine's home, agent settings or git config."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from json import loads
from pathlib import Path

import pytest
from hypothesis import settings

from tieout.cli.main import main

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")
AGENT_VARIABLES = ("CLAUDE", "CODEX", "GEMINI", "GOOGLE", "COPILOT", "ANTHROPIC", "OPENAI", "OPENROUTER")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_", "TIEOUT", *AGENT_VARIABLES)):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / ".claude"))
    monkeypatch.setenv("CODEX_HOME", str(home / ".codex"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    return home


class Repo:
    """A real git repository on branch `main`."""

    def __init__(self, path: Path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *args) -> str:
        done = subprocess.run(["git", *map(str, args)], cwd=self.path, check=True, capture_output=True)
        return os.fsdecode(done.stdout).strip()

    def write(self, files: dict) -> None:
        """Write text or bytes by path; None deletes."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files: dict | None = None, message: str = "Change") -> str:
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repo(tmp_path, scratch_home) -> Repo:
    return Repo(tmp_path / "repo")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return loads(self.out)


@pytest.fixture
def cli(capfd):
    """Run the command line in this process: `cli("check", "--repo", path)`."""

    def run(*args) -> Outcome:
        capfd.readouterr()
        status = main([str(arg) for arg in args])
        return Outcome(status, *capfd.readouterr())

    return run


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Playwright holds this thread's event loop, so it must end before other modules' tests start."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("browser"))}
        launched = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-quic"], env=environment
        )
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """A page in real Chromium. A script error or a request for anything but a local file fails the test."""
    faults = []
    opened = browser.new_page(viewport={"width": 1280, "height": 800})
    opened.on("pageerror", lambda error: faults.append(error.message))
    opened.on("request", lambda sent: sent.url.startswith(("file:", "data:")) or faults.append(sent.url))
    yield opened
    opened.close()
    assert faults == []
