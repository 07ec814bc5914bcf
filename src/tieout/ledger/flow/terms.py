"""Values in a normal form, without positions. Two pieces of code are the same if their terms are equal."""

import operator
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct


class Term(Struct, frozen=True, cache_hash=True, gc=False):
    kind: str
    text: str = ""
    kids: tuple["Term", ...] = ()
    size: int = 1

    def walk(self) -> Iterator["Term"]:
        """Each distinct term inside it, and itself."""
        pending, seen = [self], {self}
        while pending:
            yield (term := pending.pop())
            fresh = [kid for kid in term.kids if kid not in seen]
            seen.update(fresh)
            pending += fresh


TRUE, FALSE, NULL = (Term("literal", text) for text in ("true", "false", "null"))
VOID = Term("nothing")
SELF = Term("name", "self")

EQUALITIES = ("==", "===")
_NEGATED = {"!=": "==", "!==": "===", ">=": "<", "not in": "in"}
_COMPARISONS = frozenset((*EQUALITIES, "<", "in", "instanceof", "matches"))
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_OBJECTS = ("record", "list", "function", "error")


def plain(kind: str, text: str, kids: tuple[Term, ...]) -> Term:
    size = 1
    for kid in kids:
        size += kid.size
    return Term(kind, text, kids, size)


def make(kind: str, text: str, kids: tuple[Term, ...]) -> Term:
    """A term in normal form, given children that are."""
    rewrite = _REWRITES.get(kind)
    return rewrite(text, kids) if rewrite else plain(kind, text, kids)


def negate(term: Term) -> Term:
    """De Morgan's laws push a negation down to the atoms."""
    term = truth(term)
    if term.kind == "not":
        return term.kids[0]
    if term.kind in ("and", "or"):
        return join("or" if term.kind == "and" else "and", map(negate, term.kids))
    return FALSE if term == TRUE else TRUE if term == FALSE else plain("not", "", (term,))


def join(kind: str, terms: Iterable[Term]) -> Term:
    """The `and` or `or` of conditions."""
    neutral, decisive = (TRUE, FALSE) if kind == "and" else (FALSE, TRUE)
    kids = dict.fromkeys(kid for term in terms for kid in (term.kids if term.kind == kind else (term,)))
    kids.pop(neutral, None)
    if decisive in kids:
        return decisive
    return plain(kind, "", tuple(kids)) if len(kids) > 1 else next(iter(kids), neutral)


def truth(term: Term) -> Term:
    """A value as a condition."""
    if term.kind in ("and", "or"):
        return join(term.kind, map(truth, term.kids))
    if term.kind == "choice":
        return _either(term.kids[0], truth(term.kids[1]), truth(term.kids[2]))
    if term.kind == "literal":
        return FALSE if term.text in ("false", "null", "undefined", "0", '"') else TRUE
    if term.kind == "call" and len(term.kids) == 2 and term.kids[0].text in ("bool", "Boolean"):
        return truth(term.kids[1])
    is_filled = term.kind in _OBJECTS and any(kid.text not in ("...", "**") for kid in term.kids)
    return FALSE if term == VOID else TRUE if is_filled else term


def _either(test: Term, yes: Term, no: Term) -> Term:
    """The condition `yes if test else no`."""
    yes = TRUE if yes == test else FALSE if yes == negate(test) else yes
    no = FALSE if no == test else TRUE if no == negate(test) else no
    if yes == no:
        return yes
    if yes in (TRUE, FALSE):
        return join("or", (test, no)) if yes == TRUE else join("and", (negate(test), no))
    if no in (TRUE, FALSE):
        return join("or", (negate(test), yes)) if no == TRUE else join("and", (test, yes))
    return join("or", (join("and", (test, yes)), join("and", (negate(test), no))))


def is_boolean(term: Term) -> bool:
    if term.kind in ("and", "or"):
        return all(map(is_boolean, term.kids))
    return term.kind == "not" or (term.kind == "op" and term.text in _COMPARISONS) or term in (TRUE, FALSE)


def choice(test: Term, yes: Term, no: Term) -> Term:
    if test in (TRUE, FALSE) or yes == no:
        return no if test == FALSE else yes
    if is_boolean(yes) and is_boolean(no):
        return _either(test, yes, no)
    if test.kind in ("not", "or"):
        test, yes, no = negate(test), no, yes
    if yes.kind == "choice" and yes.kids[2] == no:
        test, yes = join("and", (test, yes.kids[0])), yes.kids[1]
    return plain("choice", "", (test, yes, no))


def is_constant(term: Term) -> bool:
    """A literal, or a name that is spelt as constants and the members of an enum are."""
    if term.kind == "call":  # In C# and Go, `Size(file)` is spelt so too.
        return is_constant(term.kids[0]) and all(kid.kind in ("any", "literal") for kid in term.kids[1:])
    return term.kind == "literal" or (term.kind in ("name", "attr") and term.text[:1].isupper())


def _operation(text: str, kids: tuple[Term, ...]) -> Term:
    if len(kids) != 2:
        return plain("op", text, kids)
    left, right = kids
    if text in _NEGATED:
        return negate(_operation(_NEGATED[text], kids))
    if text in (">", "<="):
        return _operation("<" if text == ">" else ">=", (right, left))
    if text in EQUALITIES:
        return _equality(
            text, *sorted(kids, key=lambda kid: (kid.kind == "literal", is_constant(kid), kid.text))
        )
    if text == "in" and (among := _among("==", left, right)):
        return among
    if (
        left.kind == right.kind == "literal"
        and text in _ARITHMETIC
        and _is_number(left)
        and _is_number(right)
    ):
        return Term("literal", str(_ARITHMETIC[text](int(left.text), int(right.text))))
    return plain("op", text, kids)


def _among(equality: str, value: Term, listed: Term) -> Term | None:
    """To be in a short list of constants is to equal one of them."""
    if listed.kind != "list" or not 0 < len(listed.kids) <= 30 or not all(map(is_constant, listed.kids)):
        return None
    return join("or", (_operation(equality, (value, each)) for each in listed.kids))


def _call(text: str, kids: tuple[Term, ...]) -> Term:
    if len(kids) == 2 and kids[0].kind == "attr" and kids[0].text in ("includes", "has"):
        holder = kids[0].kids[0]
        is_set = holder.kind == "call" and holder.kids[0].text == "Set"
        if among := _among("===", kids[1], holder.kids[-1] if is_set else holder):
            return among
    return plain("call", text, _by_key(kids))


def _is_number(term: Term) -> bool:
    return len(term.text) < 20 and term.text.isascii() and term.text.removeprefix("-").isdigit()


def _equality(text: str, left: Term, right: Term) -> Term:
    if right.kind == "literal" and left.kind == "choice" and left.size < 200:
        test, yes, no = left.kids
        return _either(test, _operation(text, (yes, right)), _operation(text, (no, right)))
    if right.kind == "literal" and left.kind in ("literal", "nothing", *_OBJECTS):
        return TRUE if left == right or (left == VOID and right.text in ("null", "undefined")) else FALSE
    return plain("op", text, (left, right))


def _member(text: str, kids: tuple[Term, ...]) -> Term:
    holder = kids[0]
    if holder.kind == "record" and all(each.kind == "pair" for each in holder.kids):
        for each in holder.kids:
            if each.text == text:
                return each.kids[0]
    return plain("attr", text, kids)


def _item(text: str, kids: tuple[Term, ...]) -> Term:
    holder = kids[0]
    if holder.kind == "choice" and holder.size < 200:
        test, yes, no = holder.kids
        return choice(test, _item(text, (yes,)), _item(text, (no,)))
    is_known = (
        holder.kind == "list" and int(text) < len(holder.kids) and all(k.text != "..." for k in holder.kids)
    )
    return holder.kids[int(text)] if is_known else plain("item", text, kids)


def _by_key(kids: tuple[Term, ...]) -> tuple[Term, ...]:
    """Named entries may stand in any order, unless a spread after one of them could override it."""
    first = next((at for at, kid in enumerate(kids) if kid.kind == "pair"), len(kids))
    if len(kids) - first < 2 or any(kid.kind != "pair" for kid in kids[first:]):
        return kids
    return (*kids[:first], *sorted(kids[first:], key=lambda kid: kid.text))


def _template(text: str, kids: tuple[Term, ...]) -> Term:
    pieces: list[Term] = []
    for piece in (each for kid in kids for each in (kid.kids if kid.kind == "template" else (kid,))):
        if pieces and is_text(piece) and is_text(pieces[-1]):
            pieces[-1] = Term("literal", pieces[-1].text + piece.text[1:])
        elif piece.text != '"':
            pieces.append(piece)
    return pieces[0] if len(pieces) == 1 and is_text(pieces[0]) else plain("template", text, tuple(pieces))


def is_text(term: Term) -> bool:
    return term.kind == "literal" and term.text[:1] == '"'


def _logical(kind: str) -> Callable[[str, tuple[Term, ...]], Term]:
    """As a value, `a or b` keeps its order and its literals: it may be `given or 0`."""

    def rewrite(text: str, kids: tuple[Term, ...]) -> Term:
        if all(map(is_boolean, kids)):
            return join(kind, kids)
        return plain(
            kind, "", tuple(each for kid in kids for each in (kid.kids if kid.kind == kind else (kid,)))
        )

    return rewrite


_REWRITES: dict[str, Callable[[str, tuple[Term, ...]], Term]] = {
    "op": _operation,
    "not": lambda text, kids: negate(kids[0]),
    "and": _logical("and"),
    "or": _logical("or"),
    "choice": lambda text, kids: choice(*kids),
    "attr": _member,
    "item": _item,
    "record": lambda text, kids: plain("record", text, _by_key(kids)),
    "call": _call,
    "template": _template,
}
