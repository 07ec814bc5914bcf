"""PHP. The text outside `<?php ?>` is an `echo`."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from tieout.syntax import rules, values
from tieout.syntax.language import Language, Lowering, parts, table
from tieout.syntax.linking import BINDINGS, Linking, Project, Target, relative
from tieout.syntax.model import NOTHING, Code, Parts
from tieout.syntax.spelling import Spelling
from tieout.syntax.testing import MATCHERS, Testing

_TAGS = re.compile(rb"@(test|before|after|dataProvider)\b[ \t]*(\w*)")
_ADVICE = ("Override", "ReturnTypeWillChange", "Deprecated", "Pure")
_HERE = "__DIR__"


def _statements(low: Lowering, nodes: Iterable[Node]) -> tuple[Code, ...]:
    """To the grammar, the text between `?>` and `<?php` is as a comment."""
    found: list[Code] = []
    for each in nodes:
        if each.type != "comment" and (code := low(each)) is not NOTHING:
            found.append(code)
        # Text after the last statement of an arm is left inside the statement that holds the arm.
        is_holder = each.type.endswith("_statement") and each.type != "compound_statement"
        found += low.each(_stray_text(each)) if is_holder else ()
    return tuple(found)


def _stray_text(node: Node) -> Iterator[Node]:
    for each in node.named_children:
        if each.type == "text_interpolation":
            yield each
        elif each.type in ("else_clause", "else_if_clause", "switch_block"):
            yield from _stray_text(each)


def _block(low: Lowering, node: Node) -> Code:
    return low.make("block", node, *_statements(low, node.named_children))


def _text(low: Lowering, node: Node) -> Code:
    lines = []
    for match in re.finditer(rb"\S.*", low.source[node.start_byte : node.end_byte]):
        line = Code("name", "echo", (), node.start_byte + match.start(), node.start_byte + match.end())
        words = " ".join(match[0].decode(errors="replace").split())
        lines.append(low.make("call", line, line, rules.quoted(low, line, words, raw=True)))
    return low.make("block", node, *lines)


def _variable(low: Lowering, node: Node) -> Code:
    text = low.text(node)
    return low.make("name", node, text="self" if text == "$this" else text)


def _name(low: Lowering, node: Node) -> Code:
    found = rules.name(low, node)
    return low.make("raise", node, low.make("call", node, found)) if found.text == "die" else found


def _string(low: Lowering, node: Node) -> Code:
    """The margin of a heredoc is not part of it."""
    body = node.child_by_field_name("value")
    pieces = []
    for each in parts(body) if "doc" in node.type else parts(node):
        if each.type in ("string_content", "escape_sequence", "nowdoc_string"):
            text = re.sub(r"(?m)^[ \t]+", "", low.text(each)) if body else low.text(each)
            is_raw = node.type in ("string", "nowdoc") and each.type != "escape_sequence"
            pieces.append(rules.quoted(low, each, text, is_raw))
        else:
            pieces.append(low(each))
    return rules.template(low, node, pieces)


def _member(low: Lowering, node: Node) -> Code:
    """`$a->b`, `$a?->b`, `A::b` and `A::$b`, whether or not arguments follow."""
    first, named = parts(node)[:2]
    holder = values.optional(low(first)) if node.type.startswith("nullsafe") else low(first)
    if named.type == "name" or node.type == "scoped_property_access_expression":
        found = Code("attr", low.text(named).lstrip("$"), (holder,), node.start_byte, named.end_byte)
    else:
        found = Code("op", "->", (holder, low(named)), node.start_byte, named.end_byte)
    listed = node.child_by_field_name("arguments")
    return low.make("call", node, found, *low.inside(listed)) if listed else found


def _call(low: Lowering, node: Node) -> Code:
    callee, *arguments = rules.call()(low, node).kids
    if callee.kind == "raise":
        return low.make("raise", node, low.make("call", node, *callee.kids[0].kids, *arguments))
    if callee.text == "assert" and arguments:
        return rules.assertion(low, node, *arguments)
    if callee.text == "is_null" and len(arguments) == 1:
        return low.make("op", node, *values.is_null(arguments[0]).kids, text="===")
    return low.make("call", node, callee, *arguments)


def _keyword_call(low: Lowering, node: Node) -> Code:
    """`echo`, `unset`, `require` and the like."""
    keyword = low.make("name", node.children[0], text=node.children[0].type)
    found = low.make("call", node, keyword, *low.inside(node))
    return low.make("raise", node, found) if node.type == "exit_statement" else found


def _creation(low: Lowering, node: Node) -> Code:
    """`new A` and `new A()` are one call, as is an attribute."""
    head, *rest = parts(node)
    return low.make("call", node, low(head), *(each for listed in rest for each in low.inside(listed)))


def _argument(low: Lowering, node: Node) -> Code:
    value = rules.last(low, node)
    return low.make("pair", node, value, text=f"${name}") if (name := low.name(node)) else value


def _element(low: Lowering, node: Node) -> Code:
    kids = low.inside(node)
    return rules.pair(low, node, *kids) if kids[1:] else kids[0]


def _array(low: Lowering, node: Node) -> Code:
    kids = low.inside(node)
    return low.make("record" if any(each.kind == "pair" for each in kids) else "list", node, *kids)


def _destructuring(low: Lowering, node: Node) -> Code:
    if rules.keywords(low, node, "=>"):
        kids = low.inside(node)
        return low.make(
            "record", node, *(rules.pair(low, node, *two) for two in zip(kids[::2], kids[1::2], strict=False))
        )
    places = [NOTHING]  # `[, $b]` skips one.
    for each in node.children:
        if each.type == ",":
            places.append(NOTHING)
        elif each.is_named and not each.is_extra:
            places[-1] = low(each)
    return low.make("list", node, *places, text="tuple")


def _operation(low: Lowering, node: Node, operator: str, left: Code, right: Code) -> Code:
    if operator == ".":
        return rules.template(low, node, (left, right))
    return values.binary(low, node, operator.lower().replace("<>", "!="), left, right)


def _binary(low: Lowering, node: Node) -> Code:
    return _operation(
        low, node, low.name(node, "operator"), low.field(node, "left"), low.field(node, "right")
    )


def _ternary(low: Lowering, node: Node) -> Code:
    if node.child_by_field_name("body"):
        return rules.fields("if", "condition", "body", "alternative", text="choice")(low, node)
    test, otherwise = low.inside(node)
    is_exit = otherwise.kind == "raise"
    return values.binary(low, node, "or" if is_exit else "?:", test, otherwise)


def _assignment(low: Lowering, node: Node) -> Code:
    if node.type == "update_expression":
        target, value = rules.step(low, node).kids
    else:
        target, value = low.field(node, "left"), low.field(node, "right")
        if operator := low.name(node, "operator")[:-1]:
            value = _operation(low, node, operator, target, value)
    if node.type.startswith("reference"):
        value = low.make("op", value, value, text="&")
    is_outer = target.kind == "name" and low.variables.get(target.text)
    return low.make("assign", node, target, value, text="outer" if is_outer else "")


def _shared(low: Lowering, node: Node) -> Code:
    """`global $a`, `static $a = 0` and `&$a` make each assignment to `$a` outlast the function."""
    names = re.findall(r"\$\w+", low.text(node).partition("=")[0])
    low.variables |= dict.fromkeys(names, True)
    return low.whole(node)


def _if(low: Lowering, node: Node) -> Code:
    kids, otherwise = list[Code](), NOTHING
    for clause in (node, *node.children_by_field_name("alternative")):
        if clause.type == "else_clause":
            otherwise = low.field(clause, "body")
        elif clause.type != "text_interpolation":
            kids += (low.field(clause, "condition"), low.field(clause, "body"))
    if otherwise.kind == "if" and otherwise.text == "if":
        *arms, otherwise = otherwise.kids
        kids += arms
    return low.make("if", node, *kids, otherwise, text="if")


def _switch(low: Lowering, node: Node) -> Code:
    subject, arms = low.field(node, "condition"), []
    for case in parts(node.child_by_field_name("body")):
        value = case.child_by_field_name("value")
        tests = [low(value) if subject.text == "true" else rules.equals(subject, low(value))] if value else []
        arms.append((case, tests, _statements(low, (each for each in case.named_children if each != value))))
    return rules.falling_cases(low, node, arms)


def _match(low: Lowering, node: Node) -> Code:
    subject, arms = low.field(node, "condition"), []
    for arm in parts(node.child_by_field_name("body")):
        listed = low.inside(arm.child_by_field_name("conditional_expressions"))
        tests = [each if subject.text == "true" else rules.equals(subject, each, "===") for each in listed]
        arms.append((rules.any_of(tests) if tests else None, low.field(arm, "return_expression")))
    return rules.cases(low, node, arms)


def _for_each(low: Lowering, node: Node) -> Code:
    source, target, *rest = parts(node)
    head, listed = low(target), low(source)
    if target.type == "pair":
        listed = low.make("op", listed, listed, text="with keys")
    return low.make("loop", node, head, listed, low(rest[-1]) if rest else NOTHING, text="each")


def _try(low: Lowering, node: Node) -> Code:
    catches, cleanup = [], NOTHING
    for clause in parts(node)[1:]:
        if clause.type == "catch_clause":
            kinds = low.inside(clause.child_by_field_name("type"))
            catches.append(
                low.make("catch", clause, low.field(clause, "name"), low.field(clause, "body"), *kinds)
            )
        else:
            cleanup = low.field(clause, "body")
    return low.make("try", node, low.field(node, "body"), *catches, cleanup)


def _attributes(low: Lowering, node: Node) -> tuple[Code, ...]:
    listed = (each for group in parts(node.child_by_field_name("attributes")) for each in low.inside(group))
    return tuple(each for each in listed if not (each.kids and each.kids[0].text in _ADVICE))


def _parameter(low: Lowering, node: Node) -> Code:
    name = low.field(node, "name")
    marks = low.each(node.children_by_field_name("reference_modifier"))
    low.variables[name.text] = bool(marks)
    if node.type == "property_promotion_parameter":
        marks += (low.make("other", node, text="is kept as a property"),)
    name = low.make("op", node, name, text="...") if node.type == "variadic_parameter" else name
    return low.make(
        "parameter", node, name, low.field(node, "default_value"), *marks, *_attributes(low, node)
    )


def _function(low: Lowering, node: Node) -> Code:
    def read() -> Parts:
        low.variables = {}
        parameters = tuple(_parameter(low, each) for each in parts(node.child_by_field_name("parameters")))
        for clause in (each for each in parts(node) if each.type == "anonymous_function_use_clause"):
            low.inside(clause)
        body = low.field(node, "body")
        body = rules.returning(body) if node.type == "arrow_function" else body
        return Parts(parameters, body, _attributes(low, node))

    found, comment = low.routine(node, low.name(node), read), node.prev_sibling
    if node.type != "method_declaration" or not comment or comment.type != "comment":
        return found
    # PHPUnit reads `@test` in a comment as it does `#[Test]`.
    tags = []
    for match in _TAGS.finditer(low.source, comment.start_byte, comment.end_byte):
        name = Code("name", match[1].decode(), (), *match.span())
        given = [rules.quoted(low, name, match[2].decode())] if match[1] == b"dataProvider" else []
        tags.append(low.make("call", name, name, *given))
    return rules.decorated(found, tags) if tags else found


def _variables(low: Lowering, node: Node) -> Code:
    """Constants, properties and the cases of an enum."""
    found = list[Code]()
    for each in [one for one in parts(node) if one.type.endswith("_element")] or [node]:
        named, *value = (one for one in parts(each) if one.type != "attribute_list")
        target = low.make("name", named, text=low.text(named).lstrip("$"))
        variable = low.make("assign", each, target, low(value[0]) if value else NOTHING, text="let")
        found.append(rules.decorated(variable, _attributes(low, node), None if found else node.start_byte))
    return low.make("block", node, *found, *low.each(each for each in parts(node) if "hook" in each.type))


def _class(low: Lowering, node: Node) -> Code:
    clauses = (each for each in parts(node) if each.type in ("base_clause", "class_interface_clause"))
    header = (*_attributes(low, node), *(each for clause in clauses for each in low.inside(clause)))
    return low.make("class", node, low.field(node, "body"), *header, text=low.name(node))


def _import(low: Lowering, node: Node) -> Code:
    group = node.child_by_field_name("body")
    prefix, found = low.text(parts(node)[0]) + "\\" if group else "", []
    for clause in parts(group or node):
        module, _, name = (prefix + low.text(parts(clause)[0])).strip("\\").rpartition("\\")
        found.append(rules.imported(low, node, module, [(low.name(clause, "alias") or name, name)]))
    return low.make("block", node, *found)


def _include(low: Lowering, node: Node) -> Code:
    """`__DIR__ . "/a.php"` is one path."""
    keyword, path = _keyword_call(low, node).kids
    if (
        [each.text[:7] for each in path.kids[:1]] == [_HERE]
        and len(path.kids) == 2
        and rules.is_string(path.kids[1])
    ):
        path = rules.quoted(low, path, _HERE + path.kids[1].text[1:], raw=True)
    return low.make("call", node, keyword, path)


def _targets(code: Code, importer: str, project: Project) -> Iterator[Target]:
    is_include = code.kind == "call" and code.kids[0].text.startswith(("require", "include"))
    if is_include and (path := code.kids[1].text[1:]).startswith(_HERE):
        yield Target((relative(importer, "." + path.removeprefix(_HERE).removesuffix(".php")),))


_TESTING = Testing(
    functions=r"test\w*",
    marks=r"[Tt]est",
    cases=r"^(it|test)",
    groups=r"^describe",
    hooks=r"setUp\w*|tearDown\w*|set_up|tear_down|[Bb]efore(Each|All)?|[Aa]fter(Each|All)?",
    tables=r"[Dd]ataProvider",
    rows=r"TestWith",
    skips=r"markTest(Skipped|Incomplete)|^(it|test)(\.\w+)*\.(skip|todo)",
    only=r"^(it|test)(\.\w+)*\.only",
    platforms=r"(?i)PHP_(OS|VERSION)|windows|extension_loaded|function_exists|class_exists|version",
    subjects=r"expect",
    asserts=r"assert\w*|expectException\w*",
    expected_first=True,
    matchers={**MATCHERS, "raises": MATCHERS["raises"] + r"|expectexception"},
    failures=r"Throwable|Exception|AssertionFailedError|ExpectationFailedException",
    suppressions=r"@(phpstan-ignore|psalm-suppress|codeCoverageIgnore)|phpcs:(ignore|disable)",
)

LANGUAGE = Language(
    name="php",
    grammars={"": "tree_sitter_php:language_php"},
    spelling=Spelling(
        fail=b'throw new \\Error("tieout canary");',
        # Inside `<?php` this starts with a comment. After a `?>` it opens PHP again.
        fail_on_load=b'/* <?php /**/ throw new \\Error("tieout canary");',
        idle_handler=b"catch (\\TieoutNever $passed) { throw $passed; }",
    ),
    constructors=("__construct",),
    block_scope=False,
    folder_scope=True,
    void="null",
    is_prose=lambda node: node.type == "text",
    linking=Linking(
        targets=_targets,
        inner_imports=rb"require|include",
        namespace=rb"(?m)^(?:<\?php )?namespace ([\w\\]+)",
        bindings=(*BINDINGS, rb"function &NAME\b", rb"""define\( ?['"]NAME""", rb"@method .*\bNAME\("),
    ),
    testing=_TESTING,
    rules=table(
        {
            "program compound_statement colon_block declaration_list enum_declaration_list "
            "text_interpolation": _block,
            "php_tag php_end_tag empty_statement": rules.ignore,
            "text": _text,
            "expression_statement": lambda low, node: values.statement(rules.first(low, node)),
            "parenthesized_expression named_type": rules.first,
            "qualified_name relative_name": rules.last,
            "namespace_definition": lambda low, node: low.field(node, "body"),
            "name": _name,
            "relative_scope": rules.name,
            "variable_name": _variable,
            "integer float": rules.number,
            "boolean null": lambda low, node: low.make("literal", node, text=low.text(node).lower()),
            "string encapsed_string heredoc nowdoc": _string,
            "member_access_expression nullsafe_member_access_expression member_call_expression "
            "nullsafe_member_call_expression scoped_call_expression scoped_property_access_expression "
            "class_constant_access_expression": _member,
            "subscript_expression": rules.of("index"),
            "function_call_expression": _call,
            "echo_statement unset_statement exit_statement print_intrinsic use_declaration": _keyword_call,
            "require_expression require_once_expression include_expression include_once_expression": _include,
            "object_creation_expression attribute": _creation,
            "argument": _argument,
            "variadic_unpacking": rules.of("op", "..."),
            "array_element_initializer": _element,
            "array_creation_expression": _array,
            "list_literal": _destructuring,
            "pair sequence_expression": rules.of("list", "tuple"),
            "yield_expression": lambda low, node: low.make(
                "op",
                node,
                *low.inside(node),
                text=" ".join(each.type for each in node.children if not each.is_named),
            ),
            "cast_expression": lambda low, node: low.make(
                "op", node, rules.last(low, node), text=f"({low.name(node, 'type').lower()})"
            ),
            "binary_expression": _binary,
            "unary_op_expression": rules.unary,
            "conditional_expression": _ternary,
            "assignment_expression augmented_assignment_expression reference_assignment_expression "
            "update_expression": _assignment,
            "global_declaration static_variable_declaration by_ref": _shared,
            "if_statement": _if,
            "switch_statement": _switch,
            "match_expression": _match,
            "for_statement": rules.for_loop("initialize"),
            "foreach_statement": _for_each,
            "while_statement": rules.while_loop,
            "do_statement": rules.do_loop,
            "try_statement": _try,
            "return_statement": rules.of("return"),
            "throw_expression": rules.of("raise"),
            "break_statement": rules.of("break"),
            "continue_statement": rules.of("continue"),
            "function_definition method_declaration anonymous_function arrow_function": _function,
            "const_declaration property_declaration enum_case": _variables,
            "class_declaration interface_declaration trait_declaration enum_declaration": _class,
            "namespace_use_declaration": _import,
        }
    ),
)
