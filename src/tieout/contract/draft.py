"""Draft a contract.toml for the repository at hand."""

import json
import os
from pathlib import Path
from string import Template
from typing import NamedTuple

from tieout.contract.formats import case_folder, contract_toml
from tieout.contract.paths import matches
from tieout.errors import TieoutError
from tieout.filekinds import is_parsed, role_of
from tieout.files import write_atomic
from tieout.trees import Repository, Revision

_TEMPLATE = Path(__file__).with_name("draft.toml")


class _Project(NamedTuple):
    marker: str
    runner: str
    command: str
    tests: str
    source: str


# The first whose marker file exists is taken; the last needs none.
_PROJECTS = (
    _Project("Cargo.toml", "cargo", "cargo test --offline", "tests/", "src/lib.rs"),
    _Project("go.mod", "go", "go test -v ./...", "**/*_test.go", "main.go"),
    _Project("pom.xml", "junit", "mvn --offline test", "src/test/", "src/main/java/Main.java"),
    _Project("package.json", "tap", "node --test --test-reporter=tap", "**/*.test.*", "src/index.js"),
    _Project("", "pytest", "pytest", "tests/", "src/module.py"),
)


def draft(path: Path) -> Path:
    """Write a commented contract at `path`, a folder or a .toml file. Nothing is overwritten."""
    file = path if path.suffix == ".toml" else path / contract_toml.FILE
    for taken in (file, file.with_name(case_folder.FILE)):
        if taken.is_symlink() or taken.exists():
            raise TieoutError(f"{taken} already exists; edit it, or name another folder")
    folder = file.parent.resolve()
    base = _head(next(filter(Path.is_dir, (folder, *folder.parents)))) or _head(Path.cwd())
    paths = list(base.entries()) if base else []
    project = next(project for project in _PROJECTS if not project.marker or project.marker in paths)
    sources = [name for name in paths if role_of(name) == "source" and is_parsed(name) and name.isprintable()]
    values = {
        "repository": os.path.relpath(base.repository.root, folder) if base else ".",
        "base": base.commit if base else "HEAD",
        "source": next((name for name in sources if "__" not in name), project.source),
        "runner": project.runner,
        "command": project.command,
        "tests": project.tests,
    }
    quoted = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
    reports = 'reports = "**/surefire-reports/*.xml"\n' if project.runner == "junit" else ""
    has_tests = any(matches(name, [project.tests]) for name in paths)
    text = Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
        quoted, reports=reports, unless_tests="" if has_tests else "# "
    )
    write_atomic(file, text.encode(errors="replace"))
    return file


def _head(folder: Path) -> Revision | None:
    try:
        repository = Repository(folder)
        return Revision(repository, repository.commit("HEAD"))
    except TieoutError:
        return None
