"""Rules for the constructs that most grammars spell alike. A language picks from these and adds its own."""

import re
from collections.abc import Iterable, Sequence

from tree_sitter import Node

from tieout.syntax.language import Lowering, Rule, parts
from tieout.syntax.model import NOTHING, Code, Kind, Parts, Routine

_LOGICAL: dict[str, Kind] = {"and": "and", "&&": "and", "or": "or", "||": "or"}
_NUMBER = re.compile(r"(0x[\da-f]+|0[ob]\d+|\d+)(?:l|[ui](?:\d+|size))?")
_ESCAPE = re.compile(r"\\(.)", re.S)


def ignore(low: Lowering, node: Node) -> Code:
    return NOTHING


def first(low: Lowering, node: Node) -> Code:
    """Parentheses, casts and the like, which mean their first child."""
    inner = parts(node)
    return low(inner[0]) if inner else NOTHING


def last(low: Lowering, node: Node) -> Code:
    inner = parts(node)
    return low(inner[-1]) if inner else NOTHING


def name(low: Lowering, node: Node) -> Code:
    start, end = node.start_byte, node.end_byte
    text = low.source[start:end].decode("utf-8", "replace")
    return Code("name", "self" if text == low.receiver else text, (), start, end)


def word(kind: Kind, text: str) -> Rule:
    return lambda low, node: low.make(kind, node, text=text)


def verbatim(low: Lowering, node: Node) -> Code:
    return low.make("literal", node, text=low.text(node))


def number(low: Lowering, node: Node) -> Code:
    """`1_000`, `1000L` and `0x3e8` are one number."""
    text = low.text(node).lower().replace("_", "")
    if len(text) < 40 and (match := _NUMBER.fullmatch(text)) and not re.match(r"0\d", text):
        text = str(int(match[1], 0))
    return low.make("literal", node, text=text)


def quoted(low: Lowering, node: Node | Code, content: str, raw: bool = False) -> Code:
    """A string. Which quotes it had, and so which it had to escape, makes no difference."""
    if "\\" in content:
        plain = _ESCAPE.sub(lambda match: match[1] if match[1] in "'\"`" else match[0], content)
        content = content.replace("\\", "\\\\") if raw else plain
    return low.make("literal", node, text='"' + content)


def string(low: Lowering, node: Node) -> Code:
    return quoted(low, node, low.text(node)[1:-1])


def template(low: Lowering, node: Node, pieces: Iterable[Code]) -> Code:
    joined: list[Code] = []
    for piece in pieces:
        for each in piece.kids if piece.kind == "template" else (piece,):
            if joined and is_string(each) and is_string(joined[-1]):
                joined[-1] = Code("literal", joined[-1].text + each.text[1:], (), joined[-1].start, each.end)
            else:
                joined.append(each)
    if len(joined) < 2 and all(map(is_string, joined)):
        return low.make("literal", node, text=joined[0].text if joined else '"')
    return low.make("template", node, *joined)


def is_string(code: Code) -> bool:
    return code.kind == "literal" and code.text[:1] == '"'


def of(kind: Kind, text: str = "") -> Rule:
    """Code of this kind, holding the node's children."""
    return lambda low, node: Code(kind, text, low.inside(node), node.start_byte, node.end_byte)


def fields(kind: Kind, *names: str, text: str = "") -> Rule:
    return lambda low, node: low.make(kind, node, *[low.field(node, each) for each in names], text=text)


def member(holder: str, field: str) -> Rule:
    return lambda low, node: low.make("attr", node, low.field(node, holder), text=low.name(node, field))


def call(callee: str = "function", arguments: str = "arguments") -> Rule:
    def rule(low: Lowering, node: Node) -> Code:
        return low.make(
            "call", node, low.field(node, callee), *low.inside(node.child_by_field_name(arguments))
        )

    return rule


def pair(low: Lowering, node: Node | Code, key: Code, value: Code) -> Code:
    """An entry whose key is an expression."""
    if key.kind == "literal":
        return low.make("pair", node, value, text=key.text.removeprefix('"'))
    return low.make("op", node, key, value, text=":")


def operation(low: Lowering, node: Node | Code, operator: str, left: Code, right: Code) -> Code:
    if kind := _LOGICAL.get(operator):
        return low.make(kind, node, *(left.kids if left.kind == kind else (left,)), right)
    return low.make("op", node, left, right, text=operator)


def binary(low: Lowering, node: Node) -> Code:
    return operation(low, node, low.name(node, "operator"), low.field(node, "left"), low.field(node, "right"))


def unary(low: Lowering, node: Node) -> Code:
    operator, operand = node.children[0].type, last(low, node)
    if operator in ("!", "not"):
        return low.make("not", node, operand)
    if operator == "-" and operand.kind == "literal":
        return low.make("literal", node, text="-" + operand.text)
    return low.make("op", node, operand, text=operator)


def augmented(low: Lowering, node: Node) -> Code:
    """`a += b` is `a = a + b`."""
    target, operator = low.field(node, "left"), low.name(node, "operator")[:-1]
    value = low.field(node, "right")
    return low.make(
        "assign", node, target, operation(low, node, operator, target, value) if operator else value
    )


def step(low: Lowering, node: Node) -> Code:
    """`i++` is `i = i + 1`."""
    target, operator = first(low, node), "+" if "++" in low.text(node) else "-"
    value = low.make("op", node, target, low.make("literal", node, text="1"), text=operator)
    return low.make("assign", node, target, value)


def branches(low: Lowering, node: Node) -> Code:
    """An `if` with its `else if`s, without recursing down the chain."""
    kids: list[Code] = []
    link: Node | None = node
    while link and link.type == node.type and not (kids and link.child_by_field_name("initializer")):
        kids += (low.field(link, "condition"), low.field(link, "consequence"))
        link = link.child_by_field_name("alternative")
        if link and link.type == "else_clause":
            link = next(iter(parts(link)), None)
    return low.make("if", node, *kids, low(link), text="if")


ternary = fields("if", "condition", "consequence", "alternative", text="choice")


def assertion(low: Lowering, node: Node | Code, test: Code, *message: Code) -> Code:
    error = low.make("call", node, low.make("name", node, text="AssertionError"), *message)
    return low.make("if", node, test, NOTHING, low.make("raise", node, error), text="assert")


def any_of(tests: Sequence[Code]) -> Code:
    return tests[0] if len(tests) == 1 else Code("or", "", tuple(tests), tests[0].start, tests[-1].end)


def equals(subject: Code, value: Code, operator: str = "==") -> Code:
    return Code("op", operator, (subject, value), value.start, value.end)


def cases(low: Lowering, node: Node, arms: Iterable[tuple[Code | None, Code]]) -> Code:
    """A `switch` or `match` as a chain of tests. The arm with no test is the default."""
    kids: list[Code] = []
    default = NOTHING
    for test, body in arms:
        if test is None:
            default = body
        else:
            kids += (test, body)
    return low.make("if", node, *kids, default, text="case") if kids else default


def falling_cases(low: Lowering, node: Node, arms: Sequence[tuple[Node, list[Code], Sequence[Code]]]) -> Code:
    """A `switch` whose arms run on into the next unless they leave. The default has no tests."""
    found: list[tuple[Code | None, Code]] = []
    shared: list[Code] = []
    is_default = False
    for index, (arm, tests, listed) in enumerate(arms):
        shared += tests
        is_default |= not tests
        is_last = index + 1 == len(arms)
        if not listed and not is_last:
            continue
        body = list(listed[0].kids if len(listed) == 1 and listed[0].kind == "block" else listed)
        if body and body[-1].kind == "break" and not body[-1].kids:
            body.pop()
        elif not is_last and not (body and _leaves(body[-1])):
            # Running on into the next arm is a condition of this one, so a lost `break` opens it.
            runs_on = Code("other", "runs on", (), body[-1].start if body else arm.start_byte, arm.end_byte)
            body = [low.make("if", arm, runs_on, low.make("block", arm, *body), NOTHING, text="choice")]
        found.append((None if is_default else any_of(shared), low.make("block", arm, *body)))
        shared, is_default = [], False
    return cases(low, node, found)


def _leaves(code: Code) -> bool:
    if code.kind == "if":
        return all(map(_leaves, (*code.kids[1::2], code.kids[-1])))
    if code.kind == "block":
        return bool(code.kids) and _leaves(code.kids[-1])
    return code.kind in ("return", "raise", "continue", "break")


def while_loop(low: Lowering, node: Node) -> Code:
    return low.make(
        "loop", node, low.field(node, "condition"), NOTHING, low.field(node, "body"), text="while"
    )


def do_loop(low: Lowering, node: Node) -> Code:
    """The test of a `do` comes after its body."""
    test = low.field(node, "condition")
    leave = low.make("if", test, low.make("not", test, test), low.make("break", test), NOTHING, text="if")
    return low.make("loop", node, NOTHING, leave, low.field(node, "body"), text="while")


def counted_loop(low: Lowering, node: Node, start: Code, test: Code, then: Code) -> Code:
    return low.make(
        "block", node, start, low.make("loop", node, test, then, low.field(node, "body"), text="while")
    )


def for_loop(initializer: str) -> Rule:
    """`for (a, b; test; c, d)`. The grammars differ in what they call its first part."""

    def rule(low: Lowering, node: Node) -> Code:
        def listed(field: str) -> tuple[Code, ...]:
            return low.each(each for each in node.children_by_field_name(field) if each.is_named)

        start, then = (
            low.make("block", node, *listed(each), text="flat") for each in (initializer, "update")
        )
        test, body = next(iter(listed("condition")), NOTHING), listed("body")
        inside = body[0] if len(body) == 1 else low.make("block", node, *body)
        return low.make("block", node, start, low.make("loop", node, test, then, inside, text="while"))

    return rule


def returning(body: Code) -> Code:
    """The body of a function that is one expression."""
    return Code("return", "", (body,), body.start, body.end)


def decorated(code: Code, decorators: Sequence[Code], start: int | None = None) -> Code:
    """A definition with the decorators or attributes that stand before it."""
    start = min(code.start, decorators[0].start if decorators else code.start) if start is None else start
    if isinstance(code, Routine):
        inner = code

        def read() -> Parts:
            return inner.parts._replace(modifiers=(*decorators, *inner.parts.modifiers))

        return Routine("function", code.text, (), start, code.end, read, code.has_error)
    if code.kind == "class" or not decorators:
        return Code(code.kind, code.text, (*code.kids, *decorators), start, code.end)
    if code.kind == "assign":
        value = Code("other", "decorated", (*decorators, code.kids[1]), start, code.end)
        return Code("assign", code.text, (code.kids[0], value), start, code.end)
    if code.kind in ("type", "import"):
        return code
    return Code("other", "decorated", (*decorators, code), start, code.end)


def declared_type(low: Lowering, node: Node) -> Code:
    return low.make("type", node, text=low.name(node))


def keywords(low: Lowering, node: Node, *wanted: str) -> tuple[Code, ...]:
    """Those of the node's own keywords that change what it does."""
    return tuple(low.make("other", each, text=each.type) for each in node.children if each.type in wanted)


def imported(low: Lowering, node: Node, module: str, names: Iterable[tuple[str, str]]) -> Code:
    """An import of `(local name, name taken)` pairs."""
    pairs = (low.make("pair", node, low.make("name", node, text=taken), text=local) for local, taken in names)
    return low.make("import", node, *pairs, text=module)
