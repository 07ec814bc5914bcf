"""Draft a contract.toml for the repository at hand."""

import json
import os
import re
from collections import Counter
from pathlib import Path
from string import Template
from typing import NamedTuple

from tieout.contract.formats import case_folder, contract_toml
from tieout.contract.paths import matches
from tieout.errors import TieoutError
from tieout.filekinds import is_outlined, role_of
from tieout.files import write_atomic
from tieout.trees import Repository, Revision

_TEMPLATE = Path(__file__).with_name("draft.toml")
_AROUND_THE_PRODUCT = re.compile(
    r"^(docs?|examples?|samples?|demos?|scripts?|tools?|bench\w*|website)/"
    r"|^(setup|noxfile|manage|build|[gG]\w+file)\.\w+$|(^|/)(\.|__)|\.config\.\w+$"
)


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
    sources = [
        name for name in paths if role_of(name) == "source" and is_outlined(name) and name.isprintable()
    ]
    values = {
        "repository": os.path.relpath(base.repository.root, folder) if base else ".",
        "base": base.commit if base else "HEAD",
        "source": _likeliest(sources, base) if base and sources else project.source,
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


def _likeliest(sources: list[str], base: Revision) -> str:
    """The latest changed file of the top folder that holds most of the product's code."""
    product = [name for name in sources if not _AROUND_THE_PRODUCT.search(name)] or sources
    tops = {name: name[: name.find("/") + 1] for name in product}
    sizes = Counter(tops.values())
    options = ("-100", "--format=", "--name-only", "--no-renames", "-z")
    changed = (base.repository.ask("log", *options, base.commit, "--") or "").split("\0")
    age = {name: number for number, name in enumerate(dict.fromkeys(changed))}
    return min(
        product,
        key=lambda name: (-sizes[tops[name]], age.get(name, len(age))),
    )


def _head(folder: Path) -> Revision | None:
    try:
        repository = Repository(folder)
        return Revision(repository, repository.commit("HEAD"))
    except TieoutError:
        return None
