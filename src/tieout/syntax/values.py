"""For languages in which a branch, an exit or a block is an expression like any other.

Their rules lower each such construct as a value. Its place then says what becomes of the value.
"""

from collections.abc import Callable, Sequence

from tree_sitter import Node

from tieout.syntax import rules
from tieout.syntax.language import Lowering
from tieout.syntax.model import NOTHING, Code

_EXITS = ("return", "raise", "break", "continue")
_VALUELESS = (*_EXITS, "nothing", "loop", "assign", "with", "defer", "import", "class", "type")
_TRIED = "value of try"


def _like(code: Code, kids: Sequence[Code], text: str | None = None) -> Code:
    return Code(code.kind, code.text if text is None else text, tuple(kids), code.start, code.end)


def negated(test: Code) -> Code:
    return Code("not", "", (test,), test.start, test.end)


def is_null(subject: Code) -> Code:
    return rules.equals(subject, Code("literal", "null", (), subject.start, subject.end))


def optional(holder: Code) -> Code:
    """What stands before a `?.`."""
    return Code("op", "?", (holder,), holder.start, holder.end)


def _acts(code: Code) -> bool:
    return code.kind in (*_EXITS, "assign", "block", "defer", "loop", "with") or code.text == "let"


def binary(low: Lowering, node: Node | Code, operator: str, left: Code, right: Code) -> Code:
    """`a or raise E` and `a ?? throw e` are branches, since their right side may not run."""
    if operator not in ("and", "&&", "or", "||", "??") or not (_acts(right) or right.kind == "if"):
        return rules.operation(low, node, operator, left, right)
    test = is_null(left) if operator == "??" else left if operator in ("and", "&&") else negated(left)
    return low.make("if", node, test, right, left, text="let")


def operands(low: Lowering, node: Node) -> Code:
    """The rule for a node with a `left`, an `operator` and a `right`. Kotlin's `?:` is `??`."""
    operator = low.name(node, "operator").replace("?:", "??")
    return binary(low, node, operator, low.field(node, "left"), low.field(node, "right"))


def block(low: Lowering, node: Node | Code, kids: Sequence[Code]) -> Code:
    return low.make("block", node, *map(statement, kids[:-1]), *kids[-1:], text="value")


def attempt(low: Lowering, node: Node | Code, body: Code, catches: Sequence[Code], cleanup: Code) -> Code:
    """A `try` has no value of its own, so it is wrapped until `statement` or `delivered` takes it."""
    return low.make("other", node, low.make("try", node, body, *catches, statement(cleanup)), text=_TRIED)


def _ends(code: Code, take: Callable[[Code], Code], block_text: str = "") -> Code:
    """The code, with `take` applied to each expression that can be its value."""
    kids = list(code.kids)
    if code.kind == "block" and code.text == "value":
        return _like(code, (*kids[:-1], *(_ends(each, take, block_text) for each in kids[-1:])), block_text)
    if code.kind == "if" and code.text != "assert":
        for at in (*range(1, len(kids), 2), len(kids) - 1):
            kids[at] = _ends(kids[at], take, block_text)
        return _like(code, kids)
    if code.kind == "other" and code.text == _TRIED:
        body, *catches, cleanup = kids[0].kids
        handlers = (
            _like(each, (each.kids[0], _ends(each.kids[1], take, block_text), *each.kids[2:]))
            for each in catches
        )
        return _like(kids[0], (_ends(body, take, block_text), *handlers, cleanup))
    return code if code is NOTHING else take(code)


def statement(code: Code, block_text: str = "") -> Code:
    """Its value is not used, so `ready && start()` is an `if`."""

    def unused(end: Code) -> Code:
        if end.kind not in ("and", "or"):
            return end
        *tests, action = end.kids
        test = Code(end.kind, "", tuple(tests), end.start, tests[-1].end) if tests[1:] else tests[0]
        kids = (test if end.kind == "and" else negated(test), statement(action, block_text), NOTHING)
        return Code("if", "let", kids, end.start, end.end)

    return _ends(_without_subject(code), unused, block_text)


def _without_subject(code: Code) -> Code:
    """Where `binary` made a branch, its other arm only repeats the left side."""
    if code.kind == "if" and code.text == "let":
        return _like(code, (code.kids[0], _without_subject(code.kids[1]), NOTHING))
    if code.kind == "block" and code.text == "value" and code.kids:
        return _like(code, (*code.kids[:-1], _without_subject(code.kids[-1])))
    if code.kind == "if":
        last = len(code.kids) - 1
        arms = (_without_subject(kid) if at % 2 or at == last else kid for at, kid in enumerate(code.kids))
        return _like(code, tuple(arms))
    return code


def _has_value(code: Code) -> bool:
    is_definition = code.kind == "function" and code.text
    return not (code.kind in (*_VALUELESS, "block", "try", "if") or is_definition)


def returned(code: Code, block_text: str = "") -> Code:
    """The body of a function whose last expression is its result."""
    return _ends(code, lambda end: rules.returning(end) if _has_value(end) else end, block_text)


def leaving(low: Lowering, node: Node, value: Code) -> Code:
    """A `return`."""
    if value.text == _TRIED:
        return returned(value)
    return low.make("return", node, *([] if value is NOTHING else [value]))


def assignment(low: Lowering, node: Node, target: Code, value: Code, text: str = "") -> Code:
    """`a = try { b } catch { c }` assigns in each arm."""
    if value.text != _TRIED:
        return low.make("assign", node, target, value, text=text)
    inner = "" if text == "let" else text
    arms = _ends(
        value, lambda end: low.make("assign", end, target, end, text=inner) if _has_value(end) else end
    )
    declared = [low.make("assign", target, target, NOTHING, text="let")] if text == "let" else []
    return low.make("block", node, *declared, arms, text="flat")


def closure_body(code: Code, is_used: bool) -> Code:
    """Nothing shows whether a closure's result matters. It is taken to if the last expression does nothing
    else, or if that is its only one and the value of the call that takes the closure `is_used`."""
    kids = code.kids if code.kind == "block" else (code,)
    last = kids[-1] if kids else NOTHING
    is_pure = _has_value(last) and last.kind != "call" and last.text != _TRIED
    return returned(code) if is_pure or (is_used and len(kids) == 1) else statement(code)


def beyond_closure(low: Lowering, node: Node, value: Code) -> Code:
    """A `return` in a closure that leaves the function around it."""
    return low.make("return", node, low.make("op", node, value, text="from the function"))
