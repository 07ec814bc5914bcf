"""Kotlin. `require`, `check`, `error` and `?: return` are the guards that they stand for."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from tieout.syntax import rules, values
from tieout.syntax.language import Language, Lowering, child, parts, table
from tieout.syntax.linking import BINDINGS, Linking
from tieout.syntax.model import NOTHING, Code, Parts, Routine
from tieout.syntax.spelling import Spelling
from tieout.syntax.testing import MATCHERS, Testing

# These speak to the compiler and to linters only.
_ADVICE = re.compile(r"Suppress\w*|OptIn|Deprecated|VisibleForTesting|CheckResult|[A-Z][a-z]+Res")
_ERRORS = {
    "require": "IllegalArgumentException",
    "check": "IllegalStateException",
    "assert": "AssertionError",
}
_REQUIREMENT = re.compile(r"(require|check|assert)(NotNull)?")
_TEMPLATE = re.compile(r"(?<!\\)\$([^\W\d]\w*)")
# A backing field, context parameters, and the `$$` before a string.
_RECENT = re.compile(
    rb'(?m)(\bval \w+: [^=\n]*)\n\s*field\b[^=\n]*(?==)|^[ \t]*context\(\w+: [^()\n]*\)$|(?<=[\s(])\$\$+(?=")'
)
_TYPES = re.compile(rb"(?<=\w)<([A-Z](?:[\w., ?*]|<[\w., ?*]*>)*)>(?=\(| ?\{)")
# After a `val`, the grammar takes a call of `set` or `get` for its accessor.
_NO_ACCESSOR = re.compile(rb"(?m)^([ \t]*)[gs](?=et\((?!\w*(?:: [^)]*)?\)\s*[={:]))")
_POSTFIX = ("navigation_expression", "call_expression", "index_expression")
_FUNCTIONS = ("function_declaration", "anonymous_function", "getter", "setter", "secondary_constructor")


def _prepare(source: bytes) -> bytes:
    """Blank the syntax that the grammar lacks, and types that it would take for comparisons: `a<B>(c)`."""
    source = _TYPES.sub(lambda match: b" " * len(match[0]), source)
    source = _NO_ACCESSOR.sub(rb"\1_", source)
    return _RECENT.sub(lambda match: (match[1] or b"").ljust(len(match[0])), source)


def _after(node: Node, keyword: str) -> Node | None:
    """The named child that follows a keyword."""
    at = next((each.end_byte for each in node.children if each.type == keyword), node.end_byte)
    return next((each for each in parts(node) if each.start_byte >= at), None)


def _identifier(low: Lowering, node: Node) -> Code:
    """The grammar takes some keywords for names."""
    found = rules.name(low, node)
    if found.text in ("break", "continue"):
        return low.make("break" if found.text == "break" else "continue", node)
    return rules.verbatim(low, node) if found.text in ("true", "false", "null") else found


def _labelled(low: Lowering, node: Node) -> Code:
    word = low.text(node.children[0])
    if word in ("break@", "continue@"):
        label = rules.quoted(low, node, low.text(parts(node)[-1]))
        return low.make("break" if word == "break@" else "continue", node, label)
    return rules.last(low, node)


def _string(low: Lowering, node: Node) -> Code:
    """The grammar leaves the `$name` of a one-line string as text."""
    pieces, at = [], node.children[0].end_byte
    for each in (*(one for one in parts(node) if one.type == "interpolation"), node.children[-1]):
        for index, text in enumerate(
            _TEMPLATE.split(low.source[at : each.start_byte].decode(errors="replace"))
        ):
            place = Code("name", "self" if text == "this" else text, (), at, each.start_byte)
            pieces += [place if index % 2 else rules.quoted(low, place, text)] if text else []
        pieces += low.inside(each)
        at = each.end_byte
    return rules.template(low, node, pieces)


def _prefix(node: Node) -> Node | None:
    """The `!a` of `!a.b()`, which the grammar reads as `(!a).b()`."""
    while node.type in _POSTFIX or (node.type == "unary_expression" and node.children[-1].type == "!!"):
        node = node.children[0]
    return node if node.type == "unary_expression" and not node.children[0].is_named else None


def _is_head(node: Node) -> bool:
    parent = node.parent
    if parent is None or parent.children[0] != node:
        return False
    return parent.type in _POSTFIX or parent.children[-1].type == "!!"


def _chain(low: Lowering, node: Node) -> Code:
    """A call, a member, an index or a `!!`."""
    if node.type == "call_expression":
        found = _call(low, node)
    elif node.type == "index_expression":
        found = rules.of("index")(low, node)
    elif node.type == "unary_expression":
        found = rules.of("op", "!!")(low, node)
    else:
        holder = rules.first(low, node)
        holder = values.optional(holder) if rules.keywords(low, node, "?.") else holder
        found = low.make("attr", node, holder, text=low.text(node.children[-1]))
    if low.source[node.start_byte] in b"!-+" and (prefix := _prefix(node)) and not _is_head(node):
        start = prefix.children[0].end_byte
        return _prefixed(low, node, prefix, Code(found.kind, found.text, found.kids, start, found.end))
    return found


def _prefixed(low: Lowering, node: Node, prefix: Node, operand: Code) -> Code:
    operator = prefix.children[0].type
    if operator in ("++", "--"):
        one = low.make("literal", node, text="1")
        return low.make("assign", node, operand, low.make("op", node, operand, one, text=operator[0]))
    if operator == "-" and operand.kind == "literal":
        return low.make("literal", node, text="-" + operand.text)
    return low.make("not", node, operand) if operator == "!" else low.make("op", node, operand, text=operator)


def _unary(low: Lowering, node: Node) -> Code:
    if node.children[0].is_named:
        return _chain(low, node) if node.children[-1].type == "!!" else rules.step(low, node)
    operand = rules.last(low, node)
    return operand if _is_head(node) else _prefixed(low, node, node, operand)


def _call(low: Lowering, node: Node) -> Code:
    head, *rest = parts(node)
    if head.type == "call_expression" and rest[0].type == "annotated_lambda":
        head, *inner = parts(head)
        rest = [*inner, *rest]
    callee, arguments = low(head), list[Code]()
    for each in sorted(rest, key=lambda one: one.type == "type_arguments"):
        if each.type == "type_arguments":
            types = low.make("name", each, text="".join(low.text(each)[1:-1].split()))
            arguments.append(low.make("pair", each, types, text="<>"))
        else:
            arguments += low.inside(each) if each.type == "value_arguments" else [rules.last(low, each)]
    if blanked := _TYPES.match(low.source, head.end_byte):
        types = Code("name", blanked[1].decode().replace(" ", ""), (), *blanked.span())
        arguments.append(low.make("pair", types, types, text="<>"))
    called = callee.text if callee.kind == "name" else ""
    if (required := _REQUIREMENT.fullmatch(called)) and arguments and not isinstance(arguments[0], Routine):
        subject, *message = arguments
        refusal = _refusal(low, node, _ERRORS[required[1]], *map(_lazy_message, message))
        if required[2]:
            return values.binary(low, node, "??", subject, refusal)
        return low.make("if", node, subject, NOTHING, refusal, text="assert")
    if called in ("error", "TODO", "exitProcess"):
        return _refusal(low, node, _ERRORS["check"] if called == "error" else called, *arguments)
    return low.make("call", node, callee, *arguments)


def _refusal(low: Lowering, node: Node, error: str, *message: Code) -> Code:
    return low.make("raise", node, low.make("call", node, low.make("name", node, text=error), *message))


def _lazy_message(code: Code) -> Code:
    body = code.parts.body.kids if isinstance(code, Routine) else ()
    return body[0].kids[0] if len(body) == 1 and body[0].kind == "return" and body[0].kids else code


def _argument(low: Lowering, node: Node) -> Code:
    value = rules.last(low, node)
    is_named = rules.keywords(low, node, "=")
    return low.make("pair", node, value, text=low.text(parts(node)[0])) if is_named else value


def _infix(low: Lowering, node: Node) -> Code:
    left, name, right = parts(node)
    callee = Code("attr", low.text(name), (low(left),), left.start_byte, name.end_byte)
    return low.make("call", node, callee, low(right))


def _membership(low: Lowering, node: Node, subject: Code) -> Code:
    """`is`, `in` and their negations."""
    word = next(each.type for each in node.children if not each.is_named)
    found = low.make("op", node, subject, rules.last(low, node), text="in" if "in" in word else "instanceof")
    return low.make("not", node, found) if word.startswith("!") else found


def _if(low: Lowering, node: Node) -> Code:
    kids: list[Code] = []
    link: Node | None = node
    while link and link.type == "if_expression":
        body, otherwise = _after(link, ")"), _after(link, "else")
        kids += (low.field(link, "condition"), NOTHING if body == otherwise else low(body))
        link = otherwise
    return low.make("if", node, *kids, low(link), text="if")


def _when(low: Lowering, node: Node) -> Code:
    head = child(node, "when_subject")
    subject, alias = rules.last(low, head) if head else NOTHING, child(head, "variable_declaration")
    declared = [low.make("assign", head, low(alias), subject, text="let")] if head and alias else []
    subject, arms = low(alias) if alias else subject, []
    for entry in (each for each in parts(node) if each.type == "when_entry"):
        tests = []
        for each in (each for each in entry.children_by_field_name("condition") if each.is_named):
            if each.type in ("type_test", "range_test"):
                tests.append(_membership(low, each, subject))
            else:
                tests.append(rules.equals(subject, low(each)) if head else low(each))
        arms.append((rules.any_of(tests) if tests else None, low(_after(entry, "->"))))
    found = rules.cases(low, node, arms)
    return values.block(low, node, [*declared, found]) if declared else found


def _loop(low: Lowering, node: Node) -> Code:
    body = values.statement(low(_after(node, "do" if node.type == "do_while_statement" else ")")))
    if node.type == "for_statement":
        target = low(child(node, "variable_declaration", "multi_variable_declaration"))
        return low.make("loop", node, target, low(_after(node, "in")), body, text="each")
    found = (rules.while_loop if node.type == "while_statement" else rules.do_loop)(low, node)
    return low.make("loop", node, *found.kids[:2], body, text="while")


def _try(low: Lowering, node: Node) -> Code:
    catches = []
    for clause in (each for each in parts(node) if each.type == "catch_block"):
        name, kind, body = parts(clause)[-3:]
        catches.append(low.make("catch", clause, low(name), low(body), low(kind)))
    return values.attempt(low, node, rules.first(low, node), catches, low(child(node, "finally_block")))


def _return(low: Lowering, node: Node) -> Code:
    label, holder = node.child_by_field_name("label"), node.parent
    value = NOTHING if label and parts(node)[-1] == label else rules.last(low, node)
    while holder and holder.type not in (*_FUNCTIONS, "lambda_literal"):
        holder = holder.parent
    is_outer = holder and holder.type == "lambda_literal" and not label
    return (values.beyond_closure if is_outer else values.leaving)(low, node, value)


def _modifiers(low: Lowering, listed: Node | None) -> tuple[Code, ...]:
    found = []
    for each in parts(listed):
        if each.type == "annotation":
            code = rules.last(low, each)
            code = code if code.kind == "call" else low.make("call", each, code)
            found += [] if _ADVICE.fullmatch(code.kids[0].text) else [code]
        elif low.text(each) in ("suspend", "data"):
            found.append(low.make("other", each, text=low.text(each)))
    return tuple(found)


def _annotated(low: Lowering, node: Node) -> Code:
    return rules.decorated(rules.last(low, node), _modifiers(low, node))


def _parameters(low: Lowering, listed: Node | None) -> Iterator[Code]:
    """A parameter's modifiers and its default are its siblings."""
    for each in (each for each in parts(listed) if each.type == "parameter"):
        before, after = each.prev_named_sibling, each.next_sibling
        modifiers = before if before and before.type == "parameter_modifiers" else None
        default = low(after.next_named_sibling) if after and after.type == "=" else NOTHING
        name = rules.first(low, each)
        name = low.make("op", name, name, text="...") if "vararg" in low.text(modifiers) else name
        kids = (name, default, *_modifiers(low, modifiers))
        yield Code("parameter", "", kids, (modifiers or each).start_byte, max(each.end_byte, default.end))


def _function(low: Lowering, node: Node, name: str = "") -> Code:
    def read() -> Parts:
        inner = child(node, "function_body") or node
        if inner.children[0].type == "=":
            body = values.returned(rules.last(low, inner))
        else:
            body = values.statement(low(child(inner, "block")))
        if first := child(node, "constructor_delegation_call"):
            body = low.make("block", node, low(first), body)
        parameters = list(_parameters(low, child(node, "function_value_parameters")))
        if node.type == "setter" and (given := child(node, "identifier")):
            parameters.append(low.make("parameter", given, low(given), NOTHING))
        return Parts(tuple(parameters), body, _modifiers(low, child(node, "modifiers")))

    own = node.child_by_field_name("name")
    dot = own.prev_sibling if own else None
    receiver = f"{low(dot.prev_named_sibling).text.partition('<')[0]}." if dot and dot.type == "." else ""
    return low.routine(node, name or receiver + low.text(own), read)


def _is_used(closure: Node) -> bool:
    """The call that takes it is no statement."""
    holder = closure.parent
    while holder and holder.type in (
        "annotated_lambda",
        "value_argument",
        "value_arguments",
        "call_expression",
    ):
        holder = holder.parent
    return holder is not None and holder.type not in (
        "block",
        "lambda_literal",
        "if_expression",
        "when_entry",
    )


def _lambda(low: Lowering, node: Node) -> Code:
    def read() -> Parts:
        listed = child(node, "lambda_parameters")
        names = list(low.inside(listed))
        if not listed and re.search(rb"\bit\b", low.source[node.start_byte : node.end_byte]):
            names = [low.make("name", node.children[0], text="it")]
        body = values.block(low, node, low.each(each for each in parts(node) if each != listed))
        return Parts(
            tuple(low.make("parameter", each, each, NOTHING) for each in names),
            values.closure_body(body, _is_used(node)),
        )

    return low.routine(node, "", read)


def _property(low: Lowering, node: Node) -> Code:
    """Its getter bears its name, and its setter is `set_name`."""
    target = low(child(node, "variable_declaration", "multi_variable_declaration", "identifier"))
    value = low(_after(node, "=") or child(node, "property_delegate"))
    accessors = [each for each in parts(node) if each.type in _FUNCTIONS and child(each, "function_body")]
    found = [_function(low, each, "set_" * (each.type == "setter") + target.text) for each in accessors]
    modifiers = _modifiers(low, child(node, "modifiers"))
    if value is not NOTHING or modifiers or not found:
        is_local = node.parent and node.parent.type in ("block", "lambda_literal")
        whole = values.assignment(low, node, target, value, "let") if is_local else None
        end = accessors[0].start_byte if accessors else node.end_byte
        found.insert(
            0,
            rules.decorated(whole or Code("assign", "let", (target, value), node.start_byte, end), modifiers),
        )
    return low.make("block", node, *found, text="flat") if found[1:] else found[0]


def _assignment(low: Lowering, node: Node) -> Code:
    target, value = rules.augmented(low, node).kids
    return values.assignment(low, node, target, value)


def _class(low: Lowering, node: Node) -> Code:
    constructor = child(node, "primary_constructor")
    members = [*low.inside(child(constructor, "class_parameters"))]
    members += low.inside(child(node, "class_body", "enum_class_body"))
    header = [each for holder in (node, constructor) for each in _modifiers(low, child(holder, "modifiers"))]
    header += low.inside(child(node, "delegation_specifiers"))
    if node.type == "object_literal":
        return low.make("call", node, low.make("name", node.children[0], text="object"), *header, *members)
    body = low.make("block", node, *members)
    is_part = node.type == "companion_object" and not header
    return body if is_part else low.make("class", node, body, *header, text=low.name(node) or "Companion")


def _entry(low: Lowering, node: Node) -> Code:
    given = [each for part in parts(node) if part.type != "modifiers" for each in low.inside(part)]
    value = low.make("list", node, *given) if given else NOTHING
    found = low.make("assign", node, low(child(node, "identifier")), value, text="let")
    return rules.decorated(found, _modifiers(low, child(node, "modifiers")))


def _import(low: Lowering, node: Node) -> Code:
    path, *alias = map(low.text, parts(node))
    module, _, name = (f"{path}.*" if node.children[-1].type == "*" else path).rpartition(".")
    return rules.imported(low, node, module, [(alias[0] if alias else name, name)])


_TESTING = Testing(
    functions=r"test\w*",
    marks=r"\w*Test|TestFactory",
    cases=r"^x?(test|it|should|[tT]hen)",
    groups=r"^x?(describe|context|[gG]iven|When)",
    hooks=r"(Before|After)(Each|All|Class|Test)?|(before|after)(Each|Test)",
    tables=r"ValueSource|MethodSource",
    text_tables=r"CsvSource",
    lists=r"listOf|arrayOf|(Stream|Arguments)\.of|arguments",
    skips=r"Disabled|Ignore|^x(test|it|should|describe|context)",
    skips_if=r"assumeFalse|Disabled\w+",
    skips_unless=r"assumeTrue|Enabled\w+",
    platforms=r"(?i)\bos\b|jre|windows|linux|\bmac\b|version|SDK_INT",
    asserts=r"_?assert\w*|[Aa]ssert(ions)?(\.\w+)+|^should(Not)?Throw\w*",
    applies=r"assertThat",
    methods=r"should(Not)?(Be|Have|Contain|Equal|Match|Start|End)\w*",
    expected_first=True,
    matchers={**MATCHERS, "raises": MATCHERS["raises"] + r"|fails(with)?"},
    failures=r"Throwable|Error|Assertion(Failed)?Error",
    swallows=r"runCatching",
    conversions=r"toList",
    suppressions=r"@(file:)?Suppress|ktlint-disable|NOSONAR",
)

LANGUAGE = Language(
    name="kotlin",
    grammars={"": "tree_sitter_kotlin:language"},
    spelling=Spelling(
        fail=b'if ("a".isNotEmpty()) throw Error("tieout canary");',
        fail_on_load=b"private val unloadable: TieoutCanary? = null",
        idle_handler=b"catch (passed: VirtualMachineError) { throw passed }",
    ),
    implicit_self=True,
    prepare=_prepare,
    folder_scope=True,
    constant=rb"[\w ]*\bconst ",
    linking=Linking(
        targets=lambda code, importer, project: (),
        namespace=rb"(?m)^package ([\w.]+)",
        bindings=(*BINDINGS, rb"\b(object|typealias) NAME\b", rb"\b(fun|va[lr]) [^(=\n]*[. ]NAME\b"),
    ),
    testing=_TESTING,
    rules=table(
        {
            "source_file": lambda low, node: values.statement(values.block(low, node, low.inside(node))),
            "block": lambda low, node: values.block(low, node, low.inside(node)),
            "package_header shebang file_annotation": rules.ignore,
            "parenthesized_expression nullable_type finally_block": rules.first,
            "delegation_specifier annotated_lambda": rules.last,
            "variable_declaration": lambda low, node: low(child(node, "identifier")),
            "anonymous_initializer": lambda low, node: values.statement(rules.last(low, node)),
            "as_expression": lambda low, node: (
                low.whole(node) if rules.keywords(low, node, "as?") else rules.first(low, node)
            ),
            "identifier": _identifier,
            "user_type": lambda low, node: low.make(
                "name",
                node,
                text=".".join(low.text(each) for each in parts(node) if each.type == "identifier"),
            ),
            "super_expression": rules.name,
            "this_expression": lambda low, node: low.make(
                "name", node, text=low.text(node) if parts(node) else "self"
            ),
            "labeled_expression": _labelled,
            "annotated_expression": _annotated,
            "number_literal float_literal": rules.number,
            "character_literal": rules.verbatim,
            "string_literal multiline_string_literal": _string,
            " ".join(_POSTFIX): _chain,
            "constructor_invocation": _call,
            "value_argument": _argument,
            "spread_expression": rules.of("op", "..."),
            "multi_variable_declaration": rules.of("list", "tuple"),
            "collection_literal": rules.of("list"),
            "infix_expression": _infix,
            "binary_expression": values.operands,
            "unary_expression": _unary,
            "is_expression in_expression": lambda low, node: _membership(low, node, rules.first(low, node)),
            "assignment": _assignment,
            "property_declaration class_parameter": _property,
            "if_expression": _if,
            "when_expression": _when,
            "for_statement while_statement do_while_statement": _loop,
            "try_expression": _try,
            "return_expression": _return,
            "throw_expression": rules.of("raise"),
            "function_declaration anonymous_function": _function,
            "secondary_constructor": lambda low, node: _function(low, node, "constructor"),
            "lambda_literal": _lambda,
            "class_declaration object_declaration companion_object object_literal": _class,
            "enum_entry": _entry,
            "type_alias": lambda low, node: low.make("type", node, text=low.name(node, "type")),
            "import": _import,
        }
    ),
)
