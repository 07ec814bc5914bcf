"""`tieout demo`."""

import argparse
from pathlib import Path

from tieout.cli import check
from tieout.cli.console import Exit, say


def configure(parser: argparse.ArgumentParser) -> None:
    check.add_report(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.checking.run import check_trees
    from tieout.trees import Folder

    root = Path(__file__).parent.parent / "bundled" / "demo"
    before, after = (Folder(root / name, ignore=("__pycache__",)) for name in ("before", "after"))
    before.label, after.label = "the demo's old code", "its refactor"
    say("checking a bundled refactor, which split a refund function into small ones")
    check.show(check_trees(before, after), args)
    return Exit.PASS
