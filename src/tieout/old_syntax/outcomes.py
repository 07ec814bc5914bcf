"""What a branch does: how it leaves, with what, and whether it only logs."""

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from tieout.old_syntax.language import parts
from tieout.old_syntax.model import Exit, Outcome
from tieout.old_syntax.tokens import Tokens, is_literal

if TYPE_CHECKING:
    from tieout.old_syntax.walker import Walker

_TEXT = 500
_FATAL = re.compile(
    r"_?(exit|Exit|panic|Panicf?|abort|bail|die|fail|fatal|Fatal(f|ln)?|unreachable|unimplemented|todo|Err"
    r"|(raise|throw|fail)(_\w+|[A-Z]\w*))"
)
_ERROR = re.compile(r"Err|Errorf|Wrapf?|reject|err|[Ee]rr[A-Z]\w*|\w+Err|\w*Error|errors")
_LOGGER = re.compile(
    r"_*(\w+_)?(log|logger|logging|console|klog|slog|logrus|tracing|debug|zap)|\w+Log(ger)?", re.I
)
_LOG_VERB = re.compile(
    r"_?(e?print(ln|f)?|Print(ln|f)?|log|logf?|debug|trace|info|warn|warning|dbg|log[_A-Z]\w*)"
)
_LEVEL = re.compile(
    r"(?i)a?(debug|info|warn|err|exception|critical|trace|verbose|notice|msg|severe|fine|dir)"
)
_OUTPUT = ("echo", "secho", "Fprintf", "Fprintln", "Fprint", "Debugf", "Infof", "Warnf", "printStackTrace")


def is_logging(callee: Tokens) -> bool:
    if not callee:
        return False
    if _LOG_VERB.fullmatch(callee[-1]) or callee[-1] in _OUTPUT or callee == ("error",):
        return True
    return bool(_LEVEL.match(callee[-1])) and any(map(_LOGGER.fullmatch, callee[:-1][:4]))


def is_fatal(callee: Tokens) -> bool:
    return bool(callee and _FATAL.fullmatch(callee[-1]))


def of_branch(walker: "Walker", node: Node | None) -> Outcome:
    if node is None:
        return walker.following()
    while node.type in walker.language.blocks and len(inner := parts(node)) == 1:
        node = inner[0]
    return of_statements(walker, parts(node) if node.type in walker.language.blocks else [node])


def of_statements(walker: "Walker", nodes: list[Node], first: int = 0, implicit: bool = False) -> Outcome:
    if first >= len(nodes):
        return Outcome(implicit=implicit, idle=True)
    start = nodes[first].start_byte
    text = walker.source[start : min(nodes[-1].end_byte, start + _TEXT)]
    way, detail = exit_of(walker, nodes[-1])
    idle = not way and len(nodes) - first < 5 and all(_is_idle(walker, node) for node in nodes[first:])
    return Outcome(way, detail, text, implicit, idle)


def exit_of(walker: "Walker", node: Node) -> tuple[Exit, str]:
    node = walker.unwrap(node)
    way = walker.language.exits.get(node.type, "")
    if node.type in walker.language.calls and is_fatal(walker.callee(node)):
        way = "raise"
    if way not in ("raise", "return"):
        return way, ""
    tokens = walker.tokens(node)
    value = tokens[1:] if tokens[:1] in (("return",), ("raise",), ("throw",)) else tokens
    if way == "return" and not _is_error(value):
        return way, " ".join(value) if is_literal(value) else ""
    named = (token for token in value[:4] if token[0].isupper() and token.endswith(("Error", "Exception")))
    return "raise", next(named, "")


def _is_error(value: Tokens) -> bool:
    """`return nil, err`, `return Err(..)` and `return Promise.reject(..)` are how those languages raise."""
    return any(map(_ERROR.fullmatch, value[:5])) or value[-1:] == ("err",)


def _is_idle(walker: "Walker", node: Node) -> bool:
    node = walker.unwrap(node)
    if node.type in walker.language.calls:
        return is_logging(walker.callee(node))
    return node.type in ("pass_statement", "empty_statement", "unit_expression")
