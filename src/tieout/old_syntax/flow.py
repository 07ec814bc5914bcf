"""Control flow that most grammars spell alike. A language's handlers pick out the nodes and call these."""

from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from tieout.old_syntax import conditions, outcomes
from tieout.old_syntax.conditions import Atom
from tieout.old_syntax.language import parts
from tieout.old_syntax.model import NOTHING, Outcome, Scope, Statement
from tieout.old_syntax.tokens import Tokens
from tieout.old_syntax.walker import Walker


class Arm(NamedTuple):
    node: Node
    atoms: list[Atom]
    """None for the default arm."""
    body: list[Node]


def if_chain(walker: Walker, node: Node, after: Callable[[Walker, Statement], None] | None = None) -> None:
    """An `if` with its `else if`s, without recursing down the chain."""
    outer, first, queue = walker.scope, node, node.children_by_field_name("alternative")
    while True:
        other = queue.pop(0) if queue else None
        if other and other.type == "else_clause":
            other = parts(other)[0] if parts(other) else None
        body, condition = node.child_by_field_name("consequence"), node.child_by_field_name("condition")
        walker.visit_all([node.child_by_field_name("initializer")])
        if body is None or condition is None:
            break
        statement = walker.test(
            "if", node, condition, outcomes.of_branch(walker, body), outcomes.of_branch(walker, other)
        )
        statement.end = body.end_byte
        statement.alone = node == first and other is None
        if after:
            after(walker, statement)
        with walker.inside(Scope(statement)):
            walker.visit(body)
        walker.scope = Scope(statement, taken=False)
        if other is None or other.type not in (first.type, "elif_clause"):
            walker.visit_all([other])
            break
        node = other
        queue = queue or node.children_by_field_name("alternative")
    walker.scope = outer


def choice(walker: Walker, node: Node, condition: Node, yes: Node, no: Node) -> None:
    statement = walker.test("choice", node, condition, *(outcomes.of_branch(walker, n) for n in (yes, no)))
    for branch, taken in ((yes, True), (no, False)):
        with walker.inside(Scope(statement, taken)):
            walker.visit(branch)


def ternary(walker: Walker, node: Node) -> None:
    condition, yes, no = map(node.child_by_field_name, ("condition", "consequence", "alternative"))
    if condition and yes and no:
        choice(walker, node, condition, yes, no)


def loop(walker: Walker, node: Node, condition: Node | None = None) -> None:
    condition, body = condition or node.child_by_field_name("condition"), node.child_by_field_name("body")
    if condition:
        statement = walker.test("loop", node, condition, outcomes.of_branch(walker, body), Outcome("break"))
        statement.end = condition.end_byte
    walker.visit_all(child for child in parts(node) if not condition or not _holds(child, condition))


def _holds(node: Node, inner: Node) -> bool:
    return node.start_byte <= inner.start_byte and inner.end_byte <= node.end_byte


def assertion(walker: Walker, node: Node) -> None:
    if operands := parts(node):
        message = walker.source[operands[0].end_byte : node.end_byte]
        walker.test("assert", node, operands[0], NOTHING, Outcome("raise", "", message)).alone = True


def labels(walker: Walker, subject: Tokens, nodes: list[Node], op: str = "==") -> list[Atom]:
    atoms = [conditions.compare(node, subject or ("self",), op, walker.tokens(node)) for node in nodes]
    return list(conditions.any_of(nodes, atoms))


def switch(walker: Walker, arms: list[Arm]) -> None:
    """Each arm is a test of the subject. An arm with no body shares the next one's."""
    default = next((arm for arm in arms if not arm.atoms), None)
    skipped = _arm_outcome(walker, default) if default else NOTHING
    statement, shared = None, list[Atom]()
    for index, arm in enumerate(arms):
        shared += arm.atoms
        if not arm.body and index + 1 < len(arms) and walker.file.family in ("javascript", "java"):
            continue
        if shared:
            statement = walker.record("arm", arm.node, shared, _arm_outcome(walker, arm), skipped)
            statement.start = min(statement.start, shared[0].node.start_byte)
        outer, walker.scope = walker.scope, Scope(statement, bool(shared)) if statement else walker.scope
        walker.visit_block(arm.body)
        walker.scope, shared = outer, []


def _arm_outcome(walker: Walker, arm: Arm) -> Outcome:
    body = arm.body[:-1] if arm.body and arm.body[-1].type == "break_statement" else arm.body
    return outcomes.of_branch(walker, body[0]) if len(body) == 1 else outcomes.of_statements(walker, body)


def catch(walker: Walker, clause: Node, kinds: list[Node], body: Node | None, guarded: Node | None) -> None:
    """One check for each type that a clause catches."""
    statement = walker.statement("catch", clause)
    statement.taken = outcomes.of_branch(walker, body)
    statement.skipped = outcomes.of_branch(walker, guarded)
    for kind in kinds or [clause]:
        caught = walker.add(
            "handler", kind, walker.tokens(kind)[-1:] if kinds else ("Exception",), (), statement
        )
        statement.label += caught.left
    with walker.inside(Scope(statement)):
        walker.visit_all([body])


def cleanup(walker: Walker, node: Node) -> None:
    """A `finally` block."""
    with walker.inside(Scope(walker.statement("cleanup", node))):
        walker.visit_all(node.named_children)


def held(walker: Walker, node: Node) -> None:
    """A lock or resource that is held for a block, and released however the block ends."""
    walker.add("default", node, ("with", *walker.tokens(node))).minor = True
