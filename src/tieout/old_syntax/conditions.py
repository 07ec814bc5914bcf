"""Split a condition into atoms, in a form that De Morgan's laws and swapped operands leave alone."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from tieout.old_syntax.language import parts
from tieout.old_syntax.tokens import Tokens, is_constant, is_literal

if TYPE_CHECKING:
    from tieout.old_syntax.walker import Walker


class Atom(NamedTuple):
    node: Node
    left: Tokens
    op: str = ""
    right: Tokens = ()
    negated: bool = False
    flavour: str = ""
    joint: str = ""

    def negate(self) -> "Atom":
        return self._replace(negated=not self.negated, joint=_DUAL[self.joint])


_DUAL = {"and": "or", "or": "and", "": ""}
LOGICAL = {"and": "and", "&&": "and", "or": "or", "||": "or"}
RELATIONS = {
    **dict.fromkeys(("==", "===", "is"), ("==", False)),
    **dict.fromkeys(("!=", "!==", "is not"), ("==", True)),
    **{"<": ("<", False), ">=": ("<", True), ">": (">", False), "<=": (">", True)},
    **{"in": ("in", False), "not in": ("in", True), "instanceof": ("is", False)},
}
_MIRROR = {"<": ">", ">": "<", "==": "=="}
_SIZES = ("length", "len", "size", "Len")
_PRESENCE = {
    **dict.fromkeys(("is_some", "isPresent", "nonNull", "is_ok"), ("null", False)),
    **dict.fromkeys(("is_none", "isNull", "is_err"), ("null", True)),
    **dict.fromkeys(("is_empty", "isEmpty"), ("empty", True)),
    **dict.fromkeys(("bool", "Boolean"), ("", False)),
}
_SEARCHES = ("indexOf", "find")
_MEMBERSHIP = ("includes", "contains", "has", "contains_key", "containsKey", "hasOwnProperty")


def operator(node: Node) -> str:
    found = node.child_by_field_name("operator")
    return found.type if found else ""


def split(walker: "Walker", root: Node) -> list[Atom]:
    """The atoms of a condition, in source order. What lies inside their operands is visited too."""
    found: list[Atom] = []
    pending = [(root, False, "")]
    while pending:
        node, negated, joint = pending.pop()
        node = walker.unwrap(node)
        op = operator(node) if node.type in walker.language.binaries else ""
        if is_negation(walker, node):
            pending.append((parts(node)[0], not negated, joint))
        elif op in LOGICAL or node.type == "let_chain":
            inner = LOGICAL.get(op, "and")
            pending += [(part, negated, _DUAL[inner] if negated else inner) for part in parts(node)[::-1]]
        else:
            for atom in _leaf(walker, node, op):
                signed = atom.negate() if negated else atom
                found.append(signed if signed.joint or not joint else signed._replace(joint=joint))
    return found


def is_negation(walker: "Walker", node: Node) -> bool:
    return node.type in walker.language.negations and walker.source[node.start_byte] in b"!n"


def _leaf(walker: "Walker", node: Node, op: str) -> Iterable[Atom]:
    special = walker.language.atoms.get(node.type)
    if special and (atoms := special(walker, node)) is not None:
        return atoms
    if op in RELATIONS and len(operands := parts(node)) == 2:
        walker.visit_all(operands)
        return relate(walker, node, operands[0], op, operands[1])
    walker.visit(node)
    if node.type in walker.language.calls and (atoms := _predicate(walker, node)):
        return atoms
    return [truth(node, walker.tokens(node))]


def truth(node: Node, subject: Tokens) -> Atom:
    if len(subject) > 1 and subject[-1] in ("length", "size"):
        return Atom(node, subject[:-1], flavour="empty")
    if len(subject) > 1 and subject[0] == "len":
        return Atom(node, subject[1:], flavour="empty")
    return Atom(node, subject)


def relate(walker: "Walker", node: Node, left: Node, spelling: str, right: Node) -> list[Atom]:
    op, negated = RELATIONS[spelling]
    subject = walker.tokens(left)
    if op == "in" and (members := _members(walker, right)):
        atoms = list(any_of(members, [compare(m, subject, "==", walker.tokens(m)) for m in members]))
    else:
        atoms = [compare(node, subject, op, walker.tokens(right))]
    return [atom.negate() for atom in atoms] if negated else atoms


def compare(node: Node, left: Tokens, op: str, right: Tokens) -> Atom:
    """`x is None`, `len(x) == 0` and `x == false` all become a test of the truth of `x`."""
    if op in _MIRROR and (is_literal(left), is_constant(left), left) > (
        is_literal(right),
        is_constant(right),
        right,
    ):
        left, op, right = right, _MIRROR[op], left
    if op == "==":
        if left[:1] == ("typeof",) and right and right[0][0] == '"':
            if right == ('"undefined',):
                return Atom(node, left[1:], negated=True, flavour="null")
            return Atom(node, left[1:], "is", (right[0][1:],))
        if right in (("null",), ('"',)):
            return Atom(node, left, negated=True, flavour="null" if right == ("null",) else "empty")
        if right in (("true",), ("false",)):
            return Atom(node, left, negated=right == ("false",))
    searched = next((index for index, token in enumerate(left) if token in _SEARCHES), 0)
    if searched and (op, right) in (("==", ("-", "1")), (">", ("-", "1")), ("<", ("0",))):
        return Atom(node, left[searched + 1 :], "in", left[:searched], negated=op != ">")
    if len(left) > 1 and (op, right) in (("==", ("0",)), (">", ("0",)), ("<", ("1",))):
        sized = left[:-1] if left[-1] in _SIZES else left[1:] if left[0] == "len" else None
        if sized:
            return Atom(node, sized, negated=op != ">", flavour="empty")
    return Atom(node, left, op, right)


def any_of(nodes: list[Node], atoms: list[Atom]) -> Iterator[Atom]:
    joint = "or" if len(nodes) > 1 else ""
    return (atom._replace(joint=joint) for atom in atoms)


def _members(walker: "Walker", node: Node | None) -> list[Node]:
    node = walker.unwrap(node) if node else None
    return parts(node) if node and node.type in walker.language.tables else []


def _predicate(walker: "Walker", node: Node) -> list[Atom]:
    """Calls that are comparisons in disguise."""
    *rest, name = walker.callee(node) or ("",)
    receiver, arguments = tuple(rest), walker.arguments(node)
    first = walker.tokens(arguments[0]) if arguments else ()
    if name in _PRESENCE and len(arguments) < 2:
        flavour, negated = _PRESENCE[name]
        return [Atom(node, first or receiver, negated=negated, flavour=flavour)]
    if name == "isinstance" and len(arguments) == 2:
        kinds = _members(walker, arguments[1]) or alternatives(arguments[1], "binary_operator")
        return list(any_of(kinds, [Atom(node, first, "is", walker.tokens(kind)) for kind in kinds]))
    if name == "equals" and arguments:
        return [compare(node, first, "==", walker.tokens(arguments[1]) if arguments[1:] else receiver)]
    if name == "hasOwn" and len(arguments) == 2:
        return [Atom(node, walker.tokens(arguments[1]), "in", first)]
    if name in _MEMBERSHIP and len(arguments) == 1:
        callee = node.child_by_field_name("function")
        if callee and callee.named_child_count and _members(walker, callee.named_children[0]):
            return relate(walker, node, arguments[0], "in", callee.named_children[0])
        return [Atom(node, first, "in", receiver)]
    return []


def alternatives(node: Node, union: str) -> list[Node]:
    """The operands of `a | b | c`."""
    found, pending = [], [node]
    while pending:
        if (node := pending.pop()).type == union:
            pending += parts(node)[::-1]
        else:
            found.append(node)
    return found
