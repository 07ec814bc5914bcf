"""Ruby. A method returns its last expression, and a bare name that is no variable is a call."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from tieout.syntax import rules, values
from tieout.syntax.language import Language, Lowering, child, parts, table
from tieout.syntax.linking import Linking, Project, Target, relative
from tieout.syntax.model import NOTHING, Code, Parts
from tieout.syntax.spelling import Spelling
from tieout.syntax.testing import MATCHERS, Testing

_METHODS = ("method", "singleton_method")
_CLOSURES = ("block", "do_block")
_LOOPS = ("while", "until", "for", "while_modifier", "until_modifier")
_BODIES = ("program", "body_statement", "block_body", "then", "else", "do", "begin", "ensure")
_IMPLICIT = re.compile(rb"""\b(_[12]\b|it\b(?! *["'{(]| do\b))""")
_VISIBILITY = ("private", "protected", "public", "private_class_method", "module_function")


def _identifier(low: Lowering, node: Node) -> Code:
    name = rules.name(low, node)
    if name.text in low.variables or name.text in ("it", "_1", "_2"):
        return name
    return _command(low, node, name, ())


def _target(low: Lowering, node: Node | None, is_own: bool = False) -> Code:
    """What is assigned to. With `is_own`, a name hides any variable of the scope around it."""
    if node is None:
        return NOTHING
    if node.type == "identifier":
        name = rules.name(low, node)
        low.variables[name.text] = low.variables.get(name.text, False) and not is_own
        return name
    if node.type.startswith(("left_", "destructured_", "rest_", "exception_")):
        kids = [_target(low, each, is_own) for each in parts(node)]
        if node.type == "exception_variable":
            return kids[0]
        return (
            low.make("op", node, *kids, text="...")
            if "rest" in node.type
            else low.make("list", node, *kids, text="tuple")
        )
    found = low(node)
    return (
        low.make("attr", node, *found.kids[0].kids, text=found.kids[0].text)
        if found.kind == "call"
        else found
    )


def _assignment(low: Lowering, node: Node) -> Code:
    target, value = _target(low, node.child_by_field_name("left")), low.field(node, "right")
    scope = "outer" if target.kind == "name" and low.variables.get(target.text) else ""
    if operator := low.name(node, "operator")[:-1]:
        value = values.binary(low, node, operator, target, value)
    return values.assignment(low, node, target, value, scope)


def _string(low: Lowering, node: Node) -> Code:
    is_raw = low.text(node.children[0]) in ("'", "%q(") if node.child_count else False
    pieces = (
        _sequence(low, each)
        if each.type == "interpolation"
        else rules.quoted(low, each, low.text(each), is_raw)
        for each in parts(node)
        if each.type != "heredoc_end"
    )
    return rules.template(low, node, pieces)


def _heredoc(low: Lowering, node: Node) -> Code:
    """Its text stands after the line that opens it, wherever the grammar then was."""
    start, root = low.source.find(b"\n", node.end_byte), node
    while root.parent:
        root = root.parent
    body = root.descendant_for_byte_range(start + 1, start + 2)
    for _ in range(
        low.source.count(b"<<", low.source.rfind(b"\n", 0, node.start_byte) + 1, node.start_byte) + 1
    ):
        while body and body.type != "heredoc_body":
            body = body.parent
        found = body
        if body and (later := body.next_named_sibling) and later.type == "heredoc_body":
            body = later
    if found is None:
        return rules.verbatim(low, node)
    text = _string(low, found)
    if "~" in low.text(node):  # Its margin is not part of it.
        plain = (_unindented(each) if rules.is_string(each) else each for each in text.kids or (text,))
        return rules.template(low, found, plain)
    return text


def _unindented(code: Code) -> Code:
    return Code("literal", "\n".join(map(str.lstrip, code.text.split("\n"))), (), code.start, code.end)


def _symbol(low: Lowering, node: Node) -> Code:
    return low.make("literal", node, text=":" + low.text(node).removeprefix(":"))


def _pair(low: Lowering, node: Node) -> Code:
    """`a: 1` and `:a => 1` have the key `a`. A string as a key keeps its mark."""
    named = parts(node)[0]
    key, value = low(named), low.field(node, "value")
    if key.kind != "literal":
        return rules.pair(low, node, key, value)
    value = _identifier(low, named) if value is NOTHING else value
    return low.make("pair", node, value, text=key.text.removeprefix(":"))


def _command(low: Lowering, node: Node, callee: Code, arguments: tuple[Code, ...]) -> Code:
    """A call with no receiver."""
    if callee.text in ("raise", "fail"):
        error, *message = arguments or (NOTHING,)
        if error.kind == "call" and error.kids[0].text == "new" and error.kids[0].kids and not message:
            error, *message = *error.kids[0].kids, *error.kids[1:]
        is_class = error.kind in ("name", "attr") and error.text[:1].isupper()
        return low.make(
            "raise", node, *([low.make("call", node, error, *message)] if is_class else arguments)
        )
    if callee.text in _VISIBILITY and all(each.kind == "function" for each in arguments):
        return rules.decorated(arguments[0], (), node.start_byte) if arguments else NOTHING
    if (
        callee.text in ("require", "require_relative")
        and len(arguments) == 1
        and rules.is_string(arguments[0])
    ):
        return rules.imported(low, node, "./" * (callee.text != "require") + arguments[0].text[1:], ())
    found = low.make("call", node, callee, *arguments)
    return low.make("raise", node, found) if callee.text in ("exit", "exit!", "abort") else found


def _is_each(low: Lowering, call: Node) -> bool:
    """`rows.each { }` and `loop { }` as statements are loops."""
    is_each = low.name(call, "operator") + low.name(call, "method") in (".each", "loop")
    has_block = call.child_by_field_name("block") and not call.child_by_field_name("arguments")
    return bool(is_each and has_block and call.parent and call.parent.type in _BODIES)


def _call(low: Lowering, node: Node) -> Code:
    holder, named = low.field(node, "receiver"), node.child_by_field_name("method")
    closure = node.child_by_field_name("block")
    if closure and _is_each(low, node):
        outer = dict(low.variables)
        names = [each.kids[0] for each in _parameters(low, closure)]
        target = low.make("list", closure, *names, text="tuple") if names[1:] else next(iter(names), NOTHING)
        body = values.statement(low.field(closure, "body"))
        low.variables = outer
        if holder is NOTHING:
            return low.make(
                "loop", node, low.make("literal", node.children[0], text="true"), NOTHING, body, text="while"
            )
        return low.make("loop", node, target, holder, body, text="each")
    arguments = (*low.inside(node.child_by_field_name("arguments")), *low.each(filter(None, [closure])))
    if named and (holder is NOTHING or (holder.kind, holder.text) == ("name", "self")):
        name = rules.name(low, named)
        is_shadowed = holder is not NOTHING or name.text in low.variables
        if not is_shadowed:
            return _command(low, node, name, arguments)
        holder = low.make("name", node.children[0], text="self")
    holder = values.optional(holder) if low.name(node, "operator") == "&." else holder
    callee = Code(
        "attr", low.text(named) or "call", (holder,), node.start_byte, named.end_byte if named else holder.end
    )
    if callee.text == "nil?" and holder.text != "?":
        return low.make("op", node, *values.is_null(holder).kids, text="==")
    return low.make("call", node, callee, *arguments)


def _sequence(low: Lowering, node: Node) -> Code:
    kids = low.inside(node)
    return kids[0] if len(kids) == 1 else values.block(low, node, kids)


def _body(low: Lowering, node: Node) -> Code:
    """Statements, with any `rescue`, `else` and `ensure`."""
    clauses = [each for each in parts(node) if each.type in ("rescue", "else", "ensure")]
    found = values.block(low, node, low.each(each for each in parts(node) if each not in clauses))
    if not clauses:
        return found
    catches, cleanup, after = [], NOTHING, []
    for clause in clauses:
        if clause.type == "rescue":
            name = _target(low, clause.child_by_field_name("variable"))
            kinds = low.inside(clause.child_by_field_name("exceptions"))
            catches.append(low.make("catch", clause, name, low.field(clause, "body"), *kinds))
        elif clause.type == "ensure":
            cleanup = low(clause)
        else:
            succeeded = low.make("other", clause.children[0], text="no error")
            after.append(low.make("if", clause, succeeded, low(clause), NOTHING, text="if"))
    found = values.attempt(low, node, found, catches, cleanup)
    return values.block(low, node, [found, *after]) if after else found


def _rescued(low: Lowering, node: Node) -> Code:
    body, handler = low.field(node, "body"), low.field(node, "handler")
    return values.attempt(low, node, body, [low.make("catch", handler, NOTHING, handler)], NOTHING)


def _condition(low: Lowering, node: Node) -> Code:
    test = low.field(node, "condition")
    return values.negated(test) if node.type.startswith("un") else test


def _if(low: Lowering, node: Node) -> Code:
    kids: list[Code] = []
    link: Node | None = node
    while link and link.type != "else":
        kids += (_condition(low, link), low.field(link, "body" if "modifier" in link.type else "consequence"))
        link = link.child_by_field_name("alternative")
    return low.make("if", node, *kids, low(link), text="if")


def _case(low: Lowering, node: Node) -> Code:
    subject, arms = low.field(node, "value"), list[tuple[Code | None, Code]]()
    for arm in parts(node):
        if arm.type == "when":
            patterns = low.each(each for each in arm.children_by_field_name("pattern") if each.is_named)
            # `when A` asks `A === subject`, which only for a plain literal is `==`.
            tests = [
                each
                if subject is NOTHING
                else rules.equals(subject, each, "==" if each.kind == "literal" else "when")
                for each in patterns
            ]
            arms.append((rules.any_of(tests), low.field(arm, "body")))
        elif arm.type == "in_clause":
            pattern = low.make("other", parts(arm)[0], text=" ".join(low.name(arm, "pattern").split()))
            test = low.make("op", pattern, subject, pattern, low.field(arm, "guard"), text="in pattern")
            arms.append((test, low.field(arm, "body")))
        elif arm.type == "else":
            arms.append((None, low(arm)))
    return rules.cases(low, node, arms)


def _loop(low: Lowering, node: Node) -> Code:
    if node.type == "for":
        head, source = _target(low, node.child_by_field_name("pattern")), low.field(node, "value")
    else:
        head, source = _condition(low, node), NOTHING
    body = values.statement(low.field(node, "body"))
    return low.make("loop", node, head, source, body, text="each" if node.type == "for" else "while")


def _jump(low: Lowering, node: Node) -> Code:
    """What `next` and `return` leave depends on what they stand in."""
    given = low.inside(next(iter(parts(node)), None))
    value = low.make("list", node, *given) if given[1:] else next(iter(given), NOTHING)
    holder = node.parent
    while holder and holder.type not in (*_METHODS, "lambda"):
        is_closure = holder.type in _CLOSURES and holder.parent and holder.parent.type == "call"
        is_loop = holder.type in _LOOPS or (is_closure and holder.parent and _is_each(low, holder.parent))
        if is_loop and node.type != "return":
            return low.make("break" if node.type == "break" else "continue", node)
        if is_closure and not is_loop:
            if node.type == "next":
                break
            return values.beyond_closure(low, node, low.make("op", node, value, text=node.type))
        holder = holder.parent
    return values.leaving(low, node, value)


def _parameters(low: Lowering, node: Node) -> Iterator[Code]:
    for each in parts(node.child_by_field_name("parameters")):
        name = _target(low, each.child_by_field_name("name") or each, is_own=True)
        if mark := {"splat_parameter": "...", "hash_splat_parameter": "**"}.get(each.type):
            name = low.make("op", each, name, text=mark)
        yield low.make("parameter", each, name, low.field(each, "value"))


def _method(low: Lowering, node: Node) -> Code:
    def read() -> Parts:
        low.variables = {}
        parameters, body = tuple(_parameters(low, node)), low.field(node, "body")
        is_void = low.name(node) == "initialize" or low.name(node).endswith("=")
        last = body.kids[-1] if body.kind == "block" and body.kids else NOTHING
        if not is_void and last.kind == "assign" and last.kids[1].kind in ("or", "if"):  # `@a ||= b`
            body = values.block(low, body, [*body.kids, last.kids[0]])
        return Parts(parameters, values.statement(body) if is_void else values.returned(body))

    return low.routine(node, low.name(node), read)


def _closure(low: Lowering, node: Node) -> Code:
    def read() -> Parts:
        parameters, inner = tuple(_parameters(low, node)), node.child_by_field_name("body")
        if not parameters:
            used = (
                match[0].decode() for match in _IMPLICIT.finditer(low.source, node.start_byte, node.end_byte)
            )
            names = (low.make("name", node.children[0], text=each) for each in sorted(set(used)))
            parameters = tuple(low.make("parameter", each, each, NOTHING) for each in names)
        body = low.field(inner, "body") if inner and node.type == "lambda" else low(inner)
        return Parts(parameters, values.closure_body(body, node.type == "lambda" or _is_used(node.parent)))

    return low.routine(node, "", read)


def _is_used(call: Node | None) -> bool:
    holder = call.parent if call else None
    return holder is not None and (holder.type not in _BODIES or parts(holder)[-1] == call)


def _block_argument(low: Lowering, node: Node) -> Code:
    """`&:name` is `{ it.name }`."""
    symbol = child(node, "simple_symbol")
    if symbol is None:
        return low.whole(node)
    given, method = low.make("name", node.children[0], text="it"), low.text(symbol)[1:]
    call = low.make("call", node, low.make("attr", node, given, text=method))
    body = values.closure_body(
        values.is_null(given) if method == "nil?" else call, _is_used(node.parent and node.parent.parent)
    )
    return low.routine(node, "", lambda: Parts((low.make("parameter", given, given, NOTHING),), body))


def _members(low: Lowering, body: Code) -> Code:
    """The statements of a file or a class. Each reaches to the end of its heredocs, as a method does."""
    body = values.statement(body)
    for each in body.kids if body.kind == "block" else (body,):
        if low.source.find(b"<<", each.start, each.end) >= 0:
            each.end = max(part.end for part in each.walk())
    return body


def _class(low: Lowering, node: Node) -> Code:
    outer, low.variables = low.variables, {}
    body = _members(low, low.field(node, "body"))
    low.variables = outer
    if node.type == "singleton_class":
        return body
    bases = low.inside(node.child_by_field_name("superclass"))
    return low.make("class", node, body, *bases, text=low.name(node).strip(":").replace("::", "."))


def _targets(code: Code, importer: str, project: Project) -> Iterator[Target]:
    if code.kind == "import":
        spec = code.text.removesuffix(".rb")
        yield Target((relative(importer, spec) if spec.startswith("./") else f"lib/{spec}",))


_TESTING = Testing(
    files=r"_(spec|test)\.rb$|(^|/)(test|spec)_[^/]*\.rb$",
    functions=r"test_\w*[?!]?",
    cases=r"^[xf]?(it|specify|example|scenario|test)|^(skip|pending)",
    groups=r"^(RSpec\.)?[xf]?(describe|context|feature|shared_examples(_for)?|shared_context)",
    hooks=r"^(before|after|around|setup|teardown)",
    setup_files=r"(^|/)(spec|rails|test)_helper\.rb$",
    skips=r"^x(it|specify|example|scenario|describe|context)|^(skip|pending|omit)",
    only=r"^f(it|describe|context)|^focus",
    platforms=r"(?i)platform|RUBY_(VERSION|ENGINE)|jruby|windows|truffle",
    subjects=r"expect|_|value",
    asserts=r"^(assert|refute)\w*",
    applies=r"to|not_to|to_not",
    expected_first=True,
    fails=r"^flunk",
    matchers={
        **MATCHERS,
        "false": r"false|fals[e]?y",
        "raises": r"raises?(error|exception)?|throws?",
        "exact": r"receive[d]?|with|containexactly|matcharray|change|by",
    },
    wildcards=r"anything|any_args|\w+_(including|matching)|(instance|kind)_of",
    failures=r"Exception|Assertion|ExpectationNotMetError",
    comment="#",
    suppressions=r"#\s*(rubocop|standard):\s*(disable|todo)|:nocov:",
)

LANGUAGE = Language(
    name="ruby",
    grammars={"": "tree_sitter_ruby:language"},
    spelling=Spelling(
        fail=b'raise "tieout canary"',
        fail_on_load=b'raise "tieout canary"',
        skip=b"(%s) if false",
        null=b"nil",
        inert=(b"<<'TIEOUT_INERT'", b"TIEOUT_INERT\n"),
    ),
    implicit_self=True,
    block_scope=False,
    folder_scope=True,
    void="null",
    odd_names=rb"\b\w+[?!]",
    linking=Linking(
        targets=_targets,
        optional=rb"begin\s*$",
        inner_imports=rb"require",
        namespace=b"",
        # Any symbol may be given to `attr_reader`, `delegate` or `define_method`.
        bindings=(rb"\b(def|class|module|alias) +[\w.:]*\bNAME\b", rb"(?<!:):NAME\b", rb"\bNAME(:| *=[^=])"),
    ),
    testing=_TESTING,
    rules=table(
        {
            "program": lambda low, node: _members(low, _body(low, node)),
            " ".join(_BODIES[1:]): _body,
            "parenthesized_statements": _sequence,
            "empty_statement": rules.ignore,
            "pattern in": rules.first,
            "identifier": _identifier,
            "constant self global_variable class_variable": rules.name,
            "instance_variable": lambda low, node: low.make(
                "attr", node, low.make("name", node, text="self"), text=low.text(node)
            ),
            "integer float": rules.number,
            "true false character": rules.verbatim,
            "nil": rules.word("literal", "null"),
            "simple_symbol hash_key_symbol bare_symbol": _symbol,
            "string bare_string": _string,
            "chained_string": lambda low, node: rules.template(low, node, low.inside(node)),
            "regex": lambda low, node: low.make(
                "op", node, _string(low, node), text=f"regex {low.text(node.children[-1])[1:]}"
            ),
            "heredoc_beginning": _heredoc,
            "scope_resolution": lambda low, node: (
                rules.member("scope", "name") if node.child_by_field_name("scope") else rules.last
            )(low, node),
            "element_reference": rules.of("index"),
            "call": _call,
            "pair": _pair,
            "block_argument": _block_argument,
            "splat_argument": rules.of("op", "..."),
            "hash_splat_argument": rules.of("op", "**"),
            "hash": rules.of("record"),
            "array string_array symbol_array right_assignment_list": rules.of("list"),
            "yield": lambda low, node: low.make(
                "op", node, *low.inside(next(iter(parts(node)), None)), text="yield"
            ),
            "binary": values.operands,
            "unary": rules.unary,
            "conditional": rules.ternary,
            "assignment operator_assignment": _assignment,
            "if unless if_modifier unless_modifier": _if,
            "case case_match": _case,
            " ".join(_LOOPS): _loop,
            "rescue_modifier": _rescued,
            "return next break": _jump,
            " ".join(_METHODS): _method,
            "block do_block lambda": _closure,
            "class module singleton_class": _class,
        }
    ),
)
