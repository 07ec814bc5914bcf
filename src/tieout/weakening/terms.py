"""Values as a test would compute them: expressions with what is known filled in and folded."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
}
ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_SPELLINGS = {"===": "==", "!==": "!="}
_TRANSPARENT = ("await", "?", "&", "*", "format")
_CONTAINERS = {"list": "list", "tuple": "list", "Array": "list", "dict": "record"}
_SIZES = ("len", "length", "size", "Len", "Length", "Count")


class Term(Struct, eq=False, frozen=True):
    """Its kinds are those of `Code`. Terms share their parts, so compare them by `key`."""

    kind: str
    text: str
    kids: tuple["Term", ...]
    key: int
    is_constant: bool
    """It is made of literals alone."""
    origin: Any = None
    """For a function that has not run, what is needed to run it. For an imported name, its module."""

    def walk(self) -> Iterator["Term"]:
        seen, pending = set(), [self]
        while pending:
            if (each := pending.pop()).key not in seen:
                seen.add(each.key)
                yield each
                pending += reversed(each.kids)

    def holds(self, part: "Term") -> bool:
        return any(each.key == part.key for each in self.walk())

    @property
    def number(self) -> float | None:
        if self.kind == "literal" and self.text[:1] in "-.0123456789":
            with suppress(ValueError):
                return float(self.text.rstrip("fdm").removesuffix("f64").removesuffix("f32"))
        return None

    @property
    def string(self) -> str | None:
        return self.text[1:] if self.kind == "literal" and self.text[:1] == '"' else None

    @property
    def truth(self) -> bool | None:
        """None if only a run can tell."""
        if self.kind == "literal":
            return self.text not in ("false", "null", "0", '"')
        return True if self.kind == "list" and self.kids else None

    @property
    def path(self) -> str:
        """Its dotted name, leaving out calls."""
        if self.kind == "attr":
            return f"{self.kids[0].path}.{self.text}"
        if self.kind in ("call", "index"):
            return self.kids[0].path
        return self.text if self.kind == "name" else ""

    def named(self, name: str) -> "Term | None":
        return next((each.kids[0] for each in self.kids if each.kind == "pair" and each.text == name), None)


def term(kind: str, text: str = "", *kids: Term, origin: Any = None) -> Term:
    is_constant = kind == "literal" or (
        kind in ("list", "record", "pair", "op") and all(each.is_constant for each in kids)
    )
    return Term(kind, text, kids, hash((kind, text, *[each.key for each in kids])), is_constant, origin)


NONE = term("nothing")
TRUE, FALSE, NULL = (term("literal", text) for text in ("true", "false", "null"))


def literal(value: float | str | bool) -> Term:
    if isinstance(value, bool):
        return TRUE if value else FALSE
    if isinstance(value, str):
        return term("literal", '"' + value)
    # Rounding makes `100 * 1.05` equal to `105`.
    return term("literal", str(int(value)) if abs(value) < 1e18 and value % 1 == 0 else f"{value:.15g}")


def parsed(text: str) -> Term:
    """The literal that a cell of text stands for."""
    found = term("literal", text)
    if text in ("true", "false", "null"):
        return found
    return literal(text.strip("'") if not text or found.number is None else found.number)


def negation(value: Term) -> Term:
    if value.truth is not None:
        return literal(not value.truth)
    return value.kids[0] if value.kind == "not" else term("not", "", value)


def fold(kind: str, text: str, kids: tuple[Term, ...]) -> Term:
    """The term, worked out as far as its parts allow, and in one spelling."""
    folder = _FOLDERS.get(kind)
    return (folder and folder(text, kids)) or term(kind, text, *kids)


def _literal(text: str, kids: tuple[Term, ...]) -> Term | None:
    if text[:1] == '"' or text.isdigit():
        return None
    number = term("literal", text).number
    return NULL if text == "undefined" else None if number is None else literal(number)


def _operation(text: str, kids: tuple[Term, ...]) -> Term | None:
    text = _SPELLINGS.get(text, text)
    if len(kids) != 2:
        return kids[0] if kids and text in _TRANSPARENT else None
    left, right = kids
    if left.kind == right.kind == "literal":
        if text in ("==", "!="):
            return literal((left.key == right.key) == (text == "=="))
        if (
            left.number is not None
            and right.number is not None
            and (work := (_ARITHMETIC | ORDERS).get(text))
        ):
            with suppress(ArithmeticError, TypeError, ValueError):
                return literal(work(left.number, right.number))
        if text == "+" and left.string is not None and right.string is not None:
            return _template("", kids)
    if text == "instanceof" and left.kind in ("list", "record", "literal") and (asked := names(right)):
        return literal(left.kind in map(_CONTAINERS.get, asked)) if asked <= _CONTAINERS.keys() else None
    if text in ("+", "-") and right.text == "0":
        return left
    if text == "+" and left.kind == right.kind == "list" and len(left.kids) + len(right.kids) < 1000:
        return term("list", "", *left.kids, *right.kids)
    return term("op", text, left, right)


def _junction(kind: str, deciding: bool) -> Callable[[str, tuple[Term, ...]], Term | None]:
    def folder(text: str, kids: tuple[Term, ...]) -> Term | None:
        if any(each.truth is deciding for each in kids) and kids[-1].text in ("true", "false", "1", "0"):
            return literal(deciding)
        if kids[0].truth is deciding:
            return kids[0]
        rest = [each for each in kids[:-1] if each.truth is None] + [kids[-1]]
        return term(kind, "", *rest) if rest[1:] else rest[0]

    return folder


def _member(text: str, kids: tuple[Term, ...]) -> Term | None:
    if kids[0].kind == "record" and (found := kids[0].named(text)):
        return found
    if text.isdigit():
        return _index("", (kids[0], term("literal", text)))
    return term("op", "size", kids[0]) if text in _SIZES else None


def _index(text: str, kids: tuple[Term, ...]) -> Term | None:
    holder, key = kids[0], kids[-1]
    if holder.kind == "list" and key.text in ("slice 0:", "slice 1:"):  # The digit counts what precedes `:`.
        return _part(holder, key.kids if key.text == "slice 1:" else (literal(0), *key.kids)) or term(
            "index", "", *kids
        )
    if key.string is not None:
        return fold("attr", key.string, (holder,))
    if (
        holder.kind == "list"
        and key.text.isdigit()
        and len(key.text) < 9
        and int(key.text) < len(holder.kids)
    ):
        return holder.kids[int(key.text)]
    return term("index", "", *kids)


def _part(holder: Term, bounds: Sequence[Term]) -> Term | None:
    numbers = [int(each.text) for each in bounds if re.fullmatch(r"-?[0-9]{1,9}", each.text)]
    if len(numbers) != len(bounds) or len(numbers) not in (1, 2):
        return None
    return term("list", "", *holder.kids[numbers[0] : numbers[1] if numbers[1:] else None])


def _method(receiver: Term, name: str, arguments: Sequence[Term]) -> Term | None:
    """The usual ways to write a list or a text in pieces."""
    if receiver.kind == "list" and name == "slice":
        return _part(receiver, arguments)
    if name == "join" and len(arguments) == 1:
        glue, pieces = sorted((receiver, arguments[0]), key=lambda each: each.kind == "list")
        if glue.string is not None and pieces.kind == "list":
            return _template("", tuple(part for each in pieces.kids for part in (glue, each))[1:])
    if name == "split" and receiver.string and len(arguments) < 2 and all(it.string for it in arguments):
        words = receiver.string.split(arguments[0].string if arguments else None)
        return term("list", "", *map(literal, words)) if len(words) < 1000 else None
    return None


def _call(text: str, kids: tuple[Term, ...]) -> Term | None:
    callee, *arguments = kids
    if callee.kind == "op" and callee.text == "size" and not arguments:
        return callee
    if callee.kind == "name" and callee.text in _SIZES and len(arguments) == 1:
        return term("op", "size", *arguments)
    if callee.text == "getattr" and len(arguments) == 2:
        return _index("", kids[1:])
    if callee.kind == "function" and callee.kids and not arguments:
        return callee.kids[0]
    if callee.kind == "attr" and (found := _method(callee.kids[0], callee.text, arguments)):
        return found
    if callee.kind == "name" and callee.text == "dict" and all(each.kind == "pair" for each in arguments):
        return _record("", tuple(arguments))
    named = sorted((each for each in arguments if each.kind == "pair"), key=lambda each: each.text)
    return term("call", "", callee, *_spread([each for each in arguments if each.kind != "pair"]), *named)


def _spread(items: list[Term] | tuple[Term, ...]) -> Iterator[Term]:
    for each in items:
        is_known = (
            each.text in ("...", "**") and len(each.kids) == 1 and each.kids[0].kind in ("list", "record")
        )
        yield from each.kids[0].kids[:1000] if is_known else (each,)


def _template(text: str, kids: tuple[Term, ...]) -> Term | None:
    if all(each.kind == "literal" for each in kids) and sum(len(each.text) for each in kids) < 100_000:
        return literal("".join(each.text.removeprefix('"') for each in kids))
    return None


def _record(text: str, kids: tuple[Term, ...]) -> Term:
    entries = {each.text if each.kind == "pair" else f"~{n}": each for n, each in enumerate(_spread(kids))}
    return term("record", "", *(entries[name] for name in sorted(entries)))


def _collected(text: str, kids: tuple[Term, ...]) -> Term | None:
    """A comprehension over known items. One over unknown items has a single turn."""
    turns = kids[0].kids if kids and text == "list" else ()
    is_known = turns[1:] and all(each.text == "yield" and each.kids and each.is_constant for each in turns)
    return term("list", "", *(each.kids[0] for each in turns)) if is_known else None


_FOLDERS: dict[str, Callable[[str, tuple[Term, ...]], Term | None]] = {
    "literal": _literal,
    "op": _operation,
    "and": _junction("and", False),
    "or": _junction("or", True),
    "not": lambda text, kids: negation(kids[0]),
    "attr": _member,
    "index": _index,
    "call": _call,
    "template": _template,
    "record": _record,
    "collect": _collected,
    "list": lambda text, kids: term("list", "", *_spread(kids)),
    "checked": lambda text, kids: kids[0],
    "matches": lambda text, kids: _operation("==", kids) if kids[1].kind == "literal" else None,
}


def values(*terms: Term) -> set[str]:
    """The literals in them, without quotes."""
    return {each.text.removeprefix('"') for one in terms for each in one.walk() if each.kind == "literal"}


def names(*terms: Term) -> set[str]:
    return {each.text for one in terms for each in one.walk() if each.kind in ("name", "attr", "pair")}


def called(*terms: Term) -> set[str]:
    return {each.kids[0].text for one in terms for each in one.walk() if each.kind == "call"}


def show(value: Term, depth: int = 5) -> str:
    """Roughly as code, for messages."""
    if not depth:
        return "..."
    kids = [show(each, depth - 1) for each in value.kids[:8]] + ["..."] * (len(value.kids) > 8)
    match value.kind:
        case "literal" | "name":
            return value.text if value.string is None else f'"{value.string}"'
        case "attr":
            return f"{kids[0]}.{value.text}"
        case "call":
            return f"{kids[0]}({', '.join(kids[1:])})"
        case "index":
            return f"{kids[0]}[{kids[-1]}]"
        case "pair":
            return f"{value.text}: {kids[0]}"
        case "list":
            return f"[{', '.join(kids)}]"
        case "record":
            return f"{{{', '.join(kids)}}}"
        case "op" | "and" | "or" if len(kids) > 1:
            return f" {value.text or value.kind} ".join(kids)
    return f"{value.text if value.kind == 'op' else value.kind}({', '.join(kids)})"
