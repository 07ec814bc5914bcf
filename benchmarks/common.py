"""What the benchmarks share: the corpus lists, and the folder of local clones that they point into."""

import argparse
import json
from pathlib import Path

CORPUS = Path(__file__).parent / "corpus"


def parser(description):
    found = argparse.ArgumentParser(description=description)
    found.add_argument("--clones", type=Path, required=True, help="a folder of clones named OWNER+NAME")
    return found


def cases(name):
    return json.loads((CORPUS / f"{name}.json").read_text())


def clone(clones, repo):
    path = clones / repo.replace("/", "+")
    if not path.exists():
        raise SystemExit(f"{path} is missing: clone {repo} there")
    return path


def share(part, whole):
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "0 of 0"
