"""A script that applies the steps on its standard input, with rope, to the folder it runs in."""

import ast
import json
import re
import sys
from collections.abc import Callable
from typing import Any

from rope.base.exceptions import RopeError
from rope.base.project import Project
from rope.refactor.change_signature import ArgumentReorderer, ChangeSignature
from rope.refactor.extract import ExtractMethod
from rope.refactor.inline import create_inline
from rope.refactor.rename import Rename

Step = dict[str, Any]
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def _name_of(node: ast.AST) -> str | None:
    if isinstance(node, _DEFINITIONS):
        return node.name
    if isinstance(node, ast.arg):
        return node.arg
    if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store):
        return node.id if isinstance(node, ast.Name) else node.attr
    return None


def _find(source: str, dotted: str) -> tuple[Any, int]:
    """The outermost node that defines `dotted`, and the offset of its name."""
    node: Any = ast.parse(source)
    for name in dotted.split("."):
        outer = node
        node = next(
            (inner for inner in ast.walk(outer) if inner is not outer and _name_of(inner) == name), None
        )
        if node is None:
            raise LookupError(f"nothing defines '{dotted}'")
    lines = source.split("\n")
    column = len(lines[node.lineno - 1].encode()[: node.col_offset].decode())  # ast counts bytes.
    start = sum(len(line) + 1 for line in lines[: node.lineno - 1]) + column
    return node, next(re.compile(rf"\b{re.escape(name)}\b").finditer(source, start)).start()


def _rename(project: Any, file: Any, step: Step) -> None:
    project.do(Rename(project, file, _find(file.read(), step["name"])[1]).get_changes(step["to"]))


def _inline(project: Any, file: Any, step: Step) -> None:
    project.do(create_inline(project, file, _find(file.read(), step["name"])[1]).get_changes())


def _extract(project: Any, file: Any, step: Step) -> None:
    source = file.read() + "\n"
    first = source.find(step["first"])
    last = source.find(ending := step["last"] or step["first"], max(first, 0))
    if first < 0 or last < 0:
        raise LookupError(f"the file does not hold {step['first'] if first < 0 else ending!r}")
    start, end = source.rfind("\n", 0, first) + 1, source.index("\n", last + len(ending))
    project.do(ExtractMethod(project, file, start, end).get_changes(step["name"]))
    if step["params"] is not None:
        _order(project, file, step["name"], step["params"])


def _order(project: Any, file: Any, name: str, wanted: list[str]) -> None:
    """rope orders the parameters of an extracted function as it likes."""
    node, offset = _find(file.read(), name)
    given = [argument.arg for argument in node.args.args]
    if sorted(given) != sorted(wanted):
        raise LookupError(f"rope gave {name} the parameters {given}, not {wanted}")
    if given != wanted:
        reorder = ArgumentReorderer([given.index(parameter) for parameter in wanted])
        project.do(ChangeSignature(project, file, offset).get_changes([reorder]))


_ACTIONS: dict[str, Callable[[Any, Any, Step], None]] = {
    "rename": _rename,
    "inline": _inline,
    "extract": _extract,
}

if __name__ == "__main__":
    # With no rope folder, rope neither writes one nor runs a config.py that it finds there.
    opened = Project(".", ropefolder=None)
    for each in json.load(sys.stdin):
        try:
            _ACTIONS[each["do"]](opened, opened.get_resource(each["file"]), each)
        except (RopeError, LookupError, SyntaxError) as error:
            sys.exit(f"rope cannot {each['do']} {each['name']} in {each['file']}: {error}")
        print(f"{each['do']} {each['name']} in {each['file']}")
