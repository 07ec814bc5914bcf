"""What the benchmarks share: the corpus lists, and the folder of local clones that they point into."""

import argparse
import json
from pathlib import Path

from tieout.trees import Repository, Revision

CORPUS = Path(__file__).parent / "corpus"


def parser(description):
    found = argparse.ArgumentParser(description=description)
    found.add_argument("--clones", type=Path, required=True, help="a folder of clones named OWNER+NAME")
    return found


def cases(name, part=None):
    listed = json.loads((CORPUS / f"{name}.json").read_text())
    return [case for case in listed if part is None or case["part"] == part]


def trees(clones, case):
    repository = Repository(clone(clones, case["repo"]))
    return Revision(repository, case["base"]), Revision(repository, case["head"])


def hits(span, case):
    """A span of at most 40 lines overlaps the labelled loss."""
    path, line, end_line = (span[key] for key in ("path", "line", "end_line")) if span else ("", 0, 0)
    return (
        path == case["path"]
        and end_line - line < 40
        and line <= case["end_line"]
        and end_line >= case["line"]
    )


def clone(clones, repo):
    path = clones / repo.replace("/", "+")
    if not path.exists():
        raise SystemExit(f"{path} is missing: clone {repo} there")
    return path


def share(part, whole):
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "0 of 0"
