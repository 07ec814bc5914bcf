"""Walk one function's syntax tree and record its checks. Languages add handlers that call back into it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tree_sitter import Node

from tieout.old_syntax import conditions, outcomes
from tieout.old_syntax.calls import lower_call
from tieout.old_syntax.conditions import Atom
from tieout.old_syntax.language import Handler, parts
from tieout.old_syntax.model import UNKNOWN, Check, Form, Kind, Outcome, Scope, Statement
from tieout.old_syntax.tokens import Tokens, is_literal, is_name

if TYPE_CHECKING:
    from tieout.old_syntax.source import Function

MAX_DEPTH = 120
_REACH = 240
_PREDICATE = re.compile(rb"\bbool(ean)?\b|\b_?(is|has|can|should|needs)[_A-Z]")
_YES, _NO = Outcome("return", "true", b"return true"), Outcome("return", "false", b"return false")
_TABLES: dict[str, dict[str, Handler]] = {}


class TooDeep(Exception):
    pass


class Walker:
    def __init__(self, function: "Function") -> None:
        self.function = function
        self.file = function.file
        self.language = function.file.language
        self.source = function.file.source
        self.scope: Scope | None = None
        self.locals: dict[str, Node] = {}
        """What each local variable was last assigned."""
        self.fallible: dict[str, Check] = {}
        """The call whose error each variable holds."""
        self._block: tuple[list[Node], int] = ([], 0)
        self._depth = 0
        self._handlers = _TABLES.get(self.file.family) or _TABLES.setdefault(self.file.family, _table(self))

    def run(self) -> None:
        function = self.function
        if not function.is_callable:
            self.visit_block(function.nodes)
            return
        node = function.nodes[0]
        if (holder := node.parent) and holder.type == "decorated_definition":
            self.visit_all(parts(holder)[:-1])
        self.visit_body(node)

    def visit(self, root: Node) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooDeep
        handlers, opaque, pending = self._handlers, self.language.opaque, [root]
        while pending:
            node = pending.pop()
            kind = node.type
            if kind not in opaque:
                if handler := handlers.get(kind):
                    handler(self, node)
                else:
                    pending += node.named_children[::-1]
        self._depth -= 1

    def visit_all(self, nodes: Iterable[Node | None]) -> None:
        for node in nodes:
            if node:
                self.visit(node)

    def visit_block(self, nodes: list[Node]) -> None:
        outer = self._block
        for index, node in enumerate(nodes):
            self._block = (nodes, index + 1)
            self.visit(node)
        self._block = outer

    def visit_body(self, function: Node) -> None:
        self.visit_all([function.child_by_field_name("body")])

    @contextmanager
    def inside(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        yield
        self.scope = outer

    def following(self) -> Outcome:
        """The statements after the current one."""
        return outcomes.of_statements(self, *self._block, implicit=True)

    def unwrap(self, node: Node) -> Node:
        while node.type in self.language.wrappers and (inner := parts(node)):
            node = inner[0]
        return node

    def tokens(self, node: Node | None) -> Tokens:
        if node is None:
            return ()
        return self.file.tokens(node.start_byte, min(node.end_byte, node.start_byte + _REACH))

    def callee(self, call: Node) -> Tokens:
        named = call.child_by_field_name(self.language.calls[call.type])
        if named is None:
            return ()
        if named.type in ("generic_function", "generic_type"):
            named = named.named_children[0]
        return self.file.tokens(max(call.start_byte, named.end_byte - _REACH), named.end_byte)[-12:]

    def arguments(self, call: Node) -> list[Node]:
        listed = call.child_by_field_name("arguments")
        if listed is None:
            return []
        return parts(listed) if listed.type.startswith("argument") else [listed]

    def statement(self, form: Form, node: Node) -> Statement:
        return Statement(form, node.start_byte, node.end_byte, self.scope)

    def add(
        self, kind: Kind, node: Node, left: Tokens, right: Tokens = (), statement: Statement | None = None
    ) -> Check:
        statement = statement or self.statement("plain", node)
        check = Check(
            kind, self.function, statement, node.start_byte, node.end_byte, left or ("self",), "", right
        )
        statement.checks.append(check)
        self.function.checks.append(check)
        return check

    def test(
        self, form: Form, node: Node, condition: Node, taken: Outcome = UNKNOWN, skipped: Outcome = UNKNOWN
    ) -> Statement:
        """Record a condition, with what happens when it holds and when it does not."""
        statement = self.record(form, node, conditions.split(self, condition), taken, skipped)
        statement.test = (condition.start_byte, condition.end_byte)
        return statement

    def record(
        self, form: Form, node: Node, atoms: list[Atom], taken: Outcome, skipped: Outcome
    ) -> Statement:
        statement = self.statement(form, node)
        statement.taken, statement.skipped = taken, skipped
        idle = taken.idle and (skipped.implicit or skipped.idle) and bool(taken.text)
        for atom in atoms:
            if not atom.left or (is_literal(atom.left) and not atom.right):
                continue
            check = self.add("condition", atom.node, atom.left, atom.right, statement)
            check.op, check.negated, check.flavour, check.joint = (
                atom.op,
                atom.negated,
                atom.flavour,
                atom.joint,
            )
            check.minor = (idle and form != "arm") or (form == "loop" and len(atoms) == 1)
            check.origin = self.origin(check.tokens)
            statement.label += check.tokens
        return statement

    def origin(self, tokens: Tokens) -> Tokens:
        found: Tokens = ()
        for token in tokens:
            found += self.tokens(self.locals.get(token))[:12] or self.file.constants.get(token, ())
        return found

    def leave(self, node: Node, values: list[Node]) -> None:
        """A `return`, `raise` or the like."""
        if outcomes.exit_of(self, node)[0] == "raise":
            raised = self.add("raise", node, self.tokens(node)[1:])
            raised.minor = (
                self.is_consequence() or self.language.exits[node.type] != "raise" or len(raised.left) < 2
            )
            self.visit_all(values if self.language.exits[node.type] == "return" else [])
        elif len(values) == 1 and self._is_predicate():
            self.answer(node, values[0])
        else:
            self.visit_all(values)

    def is_consequence(self) -> bool:
        """What a guard or a handler does is judged with that guard or handler."""
        return bool(self.scope and self.scope.taken and self.scope.statement.checks)

    def _is_predicate(self) -> bool:
        header = self.function.header
        return bool(_PREDICATE.search(header.rpartition(b")")[2] + b" " + header.partition(b"(")[0]))

    def answer(self, node: Node, value: Node) -> None:
        """A predicate's result, which is `if value: return true` in short."""
        checks = self.test("value", node, value, _YES, _NO).checks
        if len(checks) == 1 and not checks[0].op:
            checks[0].minor = True

    def nest(self, name: str, node: Node, start: int) -> None:
        """Set a named function apart, to be lowered by itself."""
        self.function.adopt(name, node, start)

    def assign(self, node: Node, target: Node | None, value: Node | None) -> None:
        if target is None or value is None:
            return
        names = self.tokens(target)
        if value.type in self.language.functions and names:
            self.nest(names[-1], value, node.start_byte)
            return
        self.visit(value)
        if b"." in self.source[target.start_byte : target.end_byte]:
            text = self.source[value.start_byte : value.end_byte]
            is_short = len(text) < 24 and text not in (b"this", b"self", b"cls")
            if is_short and not any(map(is_name, given := self.tokens(value))):
                self.add("reset", node, names, given).minor = self.function.called_as != self.function.name
        else:
            self.locals.update(dict.fromkeys(names[:4], value))


def _table(walker: Walker) -> dict[str, Handler]:
    language = walker.language
    general: list[tuple[Iterable[str], Handler]] = [
        (language.blocks, lambda walker, node: walker.visit_block(parts(node))),
        (language.functions, _function),
        (language.calls, _value_call),
        (language.assignments, _assignment),
        (language.exits, lambda walker, node: walker.leave(node, parts(node))),
        (language.binaries | language.negations, operation),
        (language.tables, _rows),
        (["expression_statement"], _statement),
    ]
    return {kind: handler for kinds, handler in general for kind in kinds} | dict(language.handlers)


def _function(walker: Walker, node: Node) -> None:
    if name := walker.tokens(node.child_by_field_name("name")):
        walker.nest(name[-1], node, node.start_byte)
    else:
        walker.visit_body(node)


def _value_call(walker: Walker, node: Node) -> None:
    lower_call(walker, node)


def _assignment(walker: Walker, node: Node) -> None:
    walker.assign(node, *map(node.child_by_field_name, walker.language.assignments[node.type]))


def _statement(walker: Walker, node: Node) -> None:
    inner = walker.unwrap(node)
    if inner.type in walker.language.calls:
        if call := lower_call(walker, inner, effect=True):
            call.ignores_error = True
    else:
        walker.visit_all(node.named_children)


def operation(walker: Walker, node: Node) -> None:
    op = conditions.operator(node)
    if op in conditions.LOGICAL or op in conditions.RELATIONS or node.type in walker.language.atoms:
        checks = walker.test("value", node, node).checks
        if (
            op in ("or", "||")
            and checks
            and walker.file.family in ("python", "javascript")
            and all(map(_is_operand, checks))
        ):
            checks[-1].minor = True  # In `given or default`, the default is a value and no test.
    elif conditions.is_negation(walker, node):
        checks = walker.test("value", node, node).checks
        if len(checks) == 1 and not checks[0].op:
            checks[0].minor = True
    else:
        _arithmetic(walker, node, op)


def _is_operand(check: Check) -> bool:
    return not (
        check.op or check.negated or check.flavour or _PREDICATE.search(" ".join(check.left).encode())
    )


def _arithmetic(walker: Walker, node: Node, op: str) -> None:
    operands = []
    while node.type in walker.language.binaries and conditions.operator(node) == op and node.named_children:
        node, *rest = node.named_children  # A long sum leans left; recursion would reach the depth limit.
        operands += rest
    operands = [node, *operands[::-1]] if operands else node.named_children
    for operand in operands[:-1] if op == "??" else ():
        walker.add("default", operand, walker.tokens(operand)).minor = True
    walker.visit_all(operands)


def _rows(walker: Walker, node: Node) -> None:
    for row in parts(node):
        if not walker.function.is_callable or node.type != "object":
            walker.add("entry", row, walker.tokens(row)).minor = True
        walker.visit(row)
