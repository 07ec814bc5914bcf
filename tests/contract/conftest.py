import json
import shutil
import textwrap
from pathlib import Path

import pytest

from tieout.contract import BUNDLED_CASES


def write(folder: Path, files: dict) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            (folder / name).unlink()
        else:
            (folder / name).write_text(content)
    return folder


class CaseFolder:
    """A copy of a bundled case, and a candidate that starts out as its reference."""

    def __init__(self, root, cli):
        self.cases = root / "cases"
        self.path = self.cases / "extract-function/water-bill"
        shutil.copytree(BUNDLED_CASES / "extract-function/water-bill", self.path)
        self.candidate = shutil.copytree(self.path / "after", root / "candidate")
        self.source = (self.candidate / "water.py").read_text()
        self._cli = cli

    def set(self, **keys):
        file = self.path / "case.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | keys))

    def write(self, files):
        write(self.path, files)

    def submit(self, files):
        return write(self.candidate, files)

    def grade(self, files=None, candidate=None):
        self.submit(files or {})
        return self._cli("contract", "grade", self.path, candidate or self.candidate, "--format", "json")


class Project:
    """A repository in which `old` is to be renamed to `new`, and a contract.toml outside it."""

    BEFORE = "def old(n):\n    if n < 0:\n        raise ValueError(n)\n    return n * 2\n"
    AFTER = BEFORE.replace("old", "new")
    SHAPE = '[[shape]]\nkind = "defines_function"\nin_file = "src/calc.py"\nname = "new"\n'
    NO_TESTS = '[[validators]]\ncommand = "true"\n'

    def __init__(self, repo, cli):
        self.repo = repo
        self.base = repo.commit({"src/calc.py": self.BEFORE, "README": "calc\n", ".gitignore": "build/\n"})
        self.path = repo.path.parent / "contract"
        self._cli = cli

    def contract(self, keys="", tables=NO_TESTS, shape=SHAPE, allowed='["src/*.py"]', files=None):
        head = f'repository = "{self.repo.path}"\nbase = "{self.base}"\nallowed_files = {allowed}\n'
        text = "\n".join([head, keys, textwrap.dedent(tables), textwrap.dedent(shape)])
        write(self.path, {"contract.toml": text, **(files or {})})

    def solve(self, files=None):
        self.repo.write({"src/calc.py": self.AFTER, **(files or {})})

    def grade(self, candidate=None):
        return self._cli("contract", "grade", self.path, candidate or self.repo.path, "--format", "json")


@pytest.fixture
def case(tmp_path, cli):
    return CaseFolder(tmp_path, cli)


@pytest.fixture
def project(repo, cli):
    return Project(repo, cli)


@pytest.fixture
def without_bubblewrap(monkeypatch):
    monkeypatch.setattr("tieout.sandbox.jail._probe", lambda _: "bubblewrap does not work here")
