"""Rust. `Ok(x)` returns `x`, `Err(e)` fails, and `?` makes a checked call."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from tieout.syntax import literals, marks, rules
from tieout.syntax.language import Language, Lowering, parts, table
from tieout.syntax.linking import Linking, Project, Target, submodules
from tieout.syntax.marks import MarkKind
from tieout.syntax.model import NOTHING, Code, Parts
from tieout.syntax.spelling import Spelling
from tieout.syntax.testing import Testing

# The grammar leaves a macro's arguments unparsed. These take expressions, so they can be read as calls.
_AS_CALLS = re.compile(rb"\b((?:debug_)?assert(?:_eq|_ne)?|ensure|ready)!\(")
_ITEM_BLOCKS = re.compile(rb"(?m)^([ \t]*)(cfg_\w+!) \{$")
_ASSERTION = re.compile(r"(debug_)?assert(?:_(eq|ne))?")
_FOR_TESTS = re.compile(r"#\[(cfg\((all\()?test|(\w+::)?test\b|rstest)")
_ADVICE = ("allow", "warn", "deny", "expect", "doc", "inline", "must_use", "cold", "rustfmt", "track_caller")
_FATAL = ("panic", "unreachable", "todo", "unimplemented")
_WRAPPERS = ("context", "with_context", "map_err", "wrap_err", "wrap_err_with")
# Borrows and copies, which give the same value.
_VIEWS = (
    "clone",
    "as_ref",
    "as_mut",
    "as_str",
    "as_deref",
    "as_slice",
    "as_path",
    "to_owned",
    "cloned",
    "copied",
)
_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)?(:[^{}]*)?\}")


def _prepare(source: bytes) -> bytes:
    source = _AS_CALLS.sub(rb"\1 (", source)
    return _ITEM_BLOCKS.sub(lambda match: match[1] + b"mod _".ljust(len(match[2])) + b" {", source)


def _attributed(low: Lowering, node: Node | None) -> Iterator[Code]:
    """The children of a node, each with the attributes that stand before it."""
    attributes: list[Node] = []
    for each in parts(node):
        if each.type == "attribute_item":
            attributes.append(each)
            continue
        if (code := low(each)) is not NOTHING and attributes:
            acting = [one for one in attributes if not low.text(one)[2:].startswith(_ADVICE)]
            code = rules.decorated(code, low.each(acting), attributes[0].start_byte)
            if any(_FOR_TESTS.match(low.text(one)) for one in attributes):
                code = Code("test", "", (code,), attributes[0].start_byte, each.end_byte)
        attributes = []
        if code is not NOTHING:
            yield code


def _items(low: Lowering, node: Node) -> Code:
    return low.make("block", node, *_attributed(low, node))


def _block(low: Lowering, node: Node) -> Code:
    inner = parts(node)
    has_value = bool(inner) and low.source[inner[-1].end_byte - 1] != ord(";")
    return low.make("block", node, *_attributed(low, node), text="value" if has_value else "")


def _result(value: Code, place: Code | None = None) -> Code:
    """What returning this value does."""
    place, kids = place or value, list(value.kids)
    if value.kind == "block" and value.text == "value" and kids:
        return Code("block", "", (*kids[:-1], _result(kids[-1])), value.start, value.end)
    if value.kind == "if" and value.text != "assert":
        for index in (*range(1, len(kids), 2), len(kids) - 1):
            kids[index] = _result(kids[index])
        return Code("if", value.text, tuple(kids), value.start, value.end)
    if value.kind in ("nothing", "block", "loop", "return", "fail", "raise", "break", "continue", "assign"):
        return value
    if value.kind == "call" and kids[0].text in ("Ok", "Err") and len(kids) == 2:
        if kids[0].text == "Err":
            return Code("fail", "", (kids[1],), place.start, place.end)
        value = kids[1]
    is_unit = value.text == "tuple" and not value.kids
    return Code("return", "", () if is_unit else (value,), place.start, place.end)


def _return(low: Lowering, node: Node) -> Code:
    plain = low.make("return", node)
    return _result(rules.first(low, node), plain) if parts(node) else plain


def _identifier(low: Lowering, node: Node) -> Code:
    found = rules.name(low, node)
    return low.make("literal", node, text="null") if found.text == "None" else found


def _path(low: Lowering, node: Node) -> Code:
    holder, name = low.field(node, "path"), low.name(node)
    is_bare = holder is NOTHING or holder.text in ("crate", "super")
    return low.make("name", node, text=name) if is_bare else low.make("attr", node, holder, text=name)


def _call(low: Lowering, node: Node) -> Code:
    found = rules.call()(low, node)
    callee, *arguments = found.kids
    if callee.kind == "attr" and callee.text in _VIEWS and not arguments:
        return callee.kids[0]
    if callee.text == "ensure" and arguments:
        return low.make(
            "if", node, arguments[0], NOTHING, low.make("fail", node, *arguments[1:]), text="assert"
        )
    if not ((asserted := _ASSERTION.fullmatch(callee.text)) and len(arguments) > bool(asserted[2])):
        return found
    if asserted[2]:
        left, right = arguments[:2]
        arguments[:2] = [
            Code("op", "==" if asserted[2] == "eq" else "!=", (left, right), left.start, right.end)
        ]
    check = rules.assertion(low, node, *arguments)
    debugging = low.make("name", callee, text="debug_assertions")
    return low.make("if", node, debugging, check, NOTHING, text="if") if asserted[1] else check


def _tokens(low: Lowering, node: Node) -> Code:
    """The arguments of a macro, with names, members and calls picked out."""
    arguments: list[list[Code]] = [[]]
    for each in node.children[1:-1]:
        current = arguments[-1]
        if each.type == ",":
            arguments.append([])
        elif each.type == "token_tree" and current and current[-1].kind in ("name", "attr"):
            current[-1] = Code("call", "", (current[-1], *low(each).kids), current[-1].start, each.end_byte)
        elif each.type == "identifier" and len(current) > 1 and current[-1].text in (".", "::"):
            current[-2:] = [Code("attr", low.text(each), (current[-2],), current[-2].start, each.end_byte)]
        elif not each.is_extra and (current or each.type != "&"):
            current.append(low(each) if each.is_named else low.make("other", each, text=low.text(each)))
    joined = (
        Code("other", "tokens", tuple(a), a[0].start, a[-1].end) if a[1:] else a[0] for a in arguments if a
    )
    return low.make("list", node, *joined)


def _formatted(low: Lowering, node: Node, arguments: tuple[Code, ...]) -> tuple[Code, ...]:
    """`"{a}"` and `"{}", a` are one template."""
    at = next((n for n, each in enumerate(arguments) if rules.is_string(each) and "{" in each.text), None)
    if at is None:
        return arguments
    text, rest, pieces = arguments[at], list(arguments[at + 1 :]), []
    split = _PLACEHOLDER.split(text.text[1:])
    for plain, named, how in zip(split[::3], split[1::3], split[2::3], strict=False):
        pieces.append(rules.quoted(low, text, plain + (how or "")))
        pieces.append(low.make("name", text, text=named) if named else rest.pop(0) if rest else NOTHING)
    return (*arguments[:at], rules.template(low, node, [*pieces, rules.quoted(low, text, split[-1])]), *rest)


def _macro(low: Lowering, node: Node) -> Code:
    callee, listed = low.field(node, "macro"), rules.last(low, node)
    if callee.text == "vec":
        return listed
    arguments = _formatted(low, node, listed.kids)
    if callee.text in ("format", "anyhow") and len(arguments) == 1:
        return arguments[0]
    if callee.text == "bail":
        return low.make("fail", node, *arguments)
    found = low.make("call", node, callee, *arguments)
    return low.make("raise", node, found) if callee.text in _FATAL else found


def _try(low: Lowering, node: Node) -> Code:
    value, how = rules.first(low, node), list[Code]()
    while value.kind == "call" and value.kids[0].kind == "attr" and value.kids[0].text in _WRAPPERS:
        how += value.kids[1:]
        value = value.kids[0].kids[0]
    return low.make("checked", node, value, *how)


def _field(low: Lowering, node: Node) -> Code:
    """A field of a struct's value or pattern, which may be given by its name alone."""
    key = node.child_by_field_name("field") or node.child_by_field_name("name") or parts(node)[0]
    value = node.child_by_field_name("value") or node.child_by_field_name("pattern") or key
    return low.make("pair", node, low(value), text=low.text(key))


def _struct(low: Lowering, node: Node) -> Code:
    body = node.child_by_field_name("body")
    kids = _attributed(low, body) if body else low.each(parts(node)[1:])
    return low.make("record", node, *kids, text=low.field(node, "name" if body else "type").text)


def _let(low: Lowering, node: Node) -> Code:
    pattern, value = low.field(node, "pattern"), low.field(node, "value")
    if otherwise := node.child_by_field_name("alternative"):
        test = Code("matches", "", (value, pattern), pattern.start, value.end)
        return low.make("if", node, low.make("not", test, test), low(otherwise), NOTHING, text="let")
    return value if pattern.text == "_" else low.make("assign", node, pattern, value, text="let")


def _match(low: Lowering, node: Node) -> Code:
    subject, arms = low.field(node, "value"), []
    for arm in parts(node.child_by_field_name("body")):
        if head := arm.child_by_field_name("pattern"):
            pattern = low(head.children[0])
            test = None if pattern.text == "_" else low.make("matches", pattern, subject, pattern)
            if guard := head.child_by_field_name("condition"):
                test = low.make("and", head, *filter(None, [test]), low(guard))
            arms.append((test, low.field(arm, "value")))
    if len(arms) == 2 and {_passed_on(*arm) for arm in arms} == {"Ok", "Err"}:
        return low.make("checked", node, subject)
    return rules.cases(low, node, arms)


def _passed_on(test: Code | None, body: Code) -> str:
    """The variant of an arm that does what `?` does: `Ok(v) => v`, or `Err(e) => return Err(e)`."""
    pattern = test.kids[1] if test and test.kind == "matches" else NOTHING
    if pattern.kind != "call" or [each.kind for each in pattern.kids] != ["name", "name"]:
        return ""
    variant, bound = (each.text for each in pattern.kids)
    if variant == "Err":
        only = body.kids[0] if body.kind == "block" and len(body.kids) == 1 else body
        body = only.kids[0] if only.kind == "fail" and only.kids else NOTHING
    return variant if (body.kind, body.text) == ("name", bound) else ""


def _function(low: Lowering, node: Node) -> Code:
    def read() -> Parts:
        listed = (
            each for each in parts(node.child_by_field_name("parameters")) if each.type != "self_parameter"
        )
        patterns = ((each, low(each.child_by_field_name("pattern") or each)) for each in listed)
        parameters = tuple(
            low.make("parameter", each, one, NOTHING) for each, one in patterns if one.text != "self"
        )
        return Parts(parameters, _result(low.field(node, "body")))

    return low.routine(node, low.name(node), read, "Self")


def _container(low: Lowering, node: Node) -> Code:
    name = low.field(node, "type").text if node.type == "impl_item" else low.name(node)
    return low.make("class", node, low.field(node, "body"), text=name)


def _member(low: Lowering, node: Node) -> Code:
    return low.make("assign", node, low.field(node, "name"), low.field(node, "value"), text="let")


def _uses(low: Lowering, node: Node, prefix: str) -> Iterator[Code]:
    if node.type in ("scoped_use_list", "use_list"):
        inner = f"{prefix}{low.name(node, 'path')}::" if node.type == "scoped_use_list" else prefix
        for each in parts(node.child_by_field_name("list") or node):
            yield from _uses(low, each, inner)
    else:
        path = prefix + low.text(node.child_by_field_name("path") if node.type == "use_as_clause" else node)
        module, _, name = path.removesuffix("::self").rpartition("::")
        yield rules.imported(low, node, module, [(low.name(node, "alias") or name, name)])


def _module(low: Lowering, node: Node) -> Code:
    """`mod a;` brings in the file of that name."""
    if body := node.child_by_field_name("body"):
        return low.make("block", node, *low(body).kids, text="flat")
    return rules.imported(low, node, "self", [(low.name(node), low.name(node))])


def _targets(code: Code, importer: str, project: Project) -> Iterator[Target]:
    own = re.sub(r"(/(lib|main|mod))?\.rs$", "", f"/{importer}")
    root, *rest = code.text.split("::")
    if code.kind == "import" and (root == "crate" or code.text == "self"):
        module = "/".join((own.rpartition("/src")[0] + "/src" if root == "crate" else own, *rest))
        yield from submodules(code, lambda each: (each,), module)


def _still_importable(path: str, project: Project) -> bool:
    """The module above it now holds it inline, or takes its name from elsewhere."""
    folder, _, name = path.removesuffix(".rs").removesuffix("/mod").rpartition("/")
    above = project.text(f"{folder}.rs", *(f"{folder}/{each}.rs" for each in ("lib", "main", "mod")))
    forms = rb"\bmod %s \{|\buse [^;]*\b%s\s*[,;}]|#\[path.*\]\s*(pub\S* )?mod %s;"
    return bool(re.search(forms % ((re.escape(name.encode()),) * 3), above))


_TESTING = Testing(
    marks=r"test|rstest|test_case",
    rows=r"case(\.\w+)?|test_case",
    skips=r"^ignore",
    skips_unless=r"^cfg",
    platforms=r"unix|windows|target_|miri|\btest\b",
    asserts=r"(debug_|prop_)?assert\w*|^should_panic",
    swallows=r"catch_unwind|^should_panic",
    conversions=r"unwrap|expect|to_string|to_vec|into|iter|into_iter|String\.from",
    suppressions=r"#!?\[allow\(",
)


def _mark_struct(node: Node) -> Iterator[tuple[MarkKind, str | None]]:
    if node.type == "struct_item":
        yield "record", ""
    members = (each for each in parts(marks.field(node, "body")) if each.type == "field_declaration")
    yield from (("field", marks.last_name(each)) for each in members)


def _mark_crates(node: Node) -> Iterator[tuple[MarkKind, str | None]]:
    root, pending = node, [marks.field(node, "argument", "name")]
    while root.parent:
        root = root.parent
    while pending:
        if (each := pending.pop()) and parts(each):
            pending += parts(each)[::-1] if each.type == "use_list" else parts(each)[:1]
            continue
        crate = literals.text(each)
        is_own = crate in ("crate", "self", "super") or re.search(
            rf"\bmod {re.escape(crate)}\s*[;{{]", literals.text(root)
        )
        if crate and not is_own and not crate[0].isupper():  # `use Shape::*` opens a type that is in scope.
            yield "package", crate


def _mark_call(node: Node) -> Iterator[tuple[MarkKind, str | None]]:
    """The arguments of a macro are bare tokens, so there a call is a name before a parenthesis."""
    before = node.prev_sibling
    if node.child_count and node.children[0].type == "(" and before and before.type == "identifier":
        yield "callee", literals.text(before)


LANGUAGE = Language(
    name="rust",
    spelling=Spelling(
        fail=b'if true { panic!("tieout canary"); }',
        fail_on_load=b'compile_error!("tieout canary");',
        skip=b"if false { %s; }",
        null=b"Default::default()",
    ),
    grammars={"": "tree_sitter_rust:language"},
    prepare=_prepare,
    linking=Linking(
        targets=_targets,
        indexes=("mod",),
        still_importable=_still_importable,
        reopens=rb"(?m)^\s*(unsafe )?impl\b",
    ),
    testing=_TESTING,
    marks={
        **dict.fromkeys(("struct_item", "union_item"), _mark_struct),
        **dict.fromkeys(("use_declaration", "extern_crate_declaration"), _mark_crates),
        "token_tree": _mark_call,
        "mod_item": marks.named("scope"),
        "self_parameter": lambda node: [("receiver", "self")],
    },
    rules=table(
        {
            "source_file declaration_list field_declaration_list enum_variant_list": _items,
            "block": _block,
            "empty_statement inner_attribute_item type_arguments label lifetime mutable_specifier "
            "visibility_modifier extern_crate_declaration associated_type "
            "ordered_field_declaration_list remaining_field_pattern": rules.ignore,
            "parenthesized_expression expression_statement generic_function generic_type attribute_item "
            "generic_type_with_turbofish": rules.first,
            "reference_expression reference_pattern ref_pattern mut_pattern reference_type "
            "unsafe_block": rules.last,
            "identifier": _identifier,
            "self crate super type_identifier field_identifier shorthand_field_identifier "
            "primitive_type _": rules.name,
            "integer_literal float_literal": rules.number,
            "boolean_literal char_literal negative_literal raw_string_literal": rules.verbatim,
            "string_literal": rules.string,
            "field_expression": rules.member("value", "field"),
            "scoped_identifier scoped_type_identifier": _path,
            "index_expression": rules.of("index"),
            "call_expression": _call,
            "macro_invocation": _macro,
            "token_tree": _tokens,
            "try_expression": _try,
            "await_expression": rules.of("op", "await"),
            "struct_expression struct_pattern": _struct,
            "field_initializer shorthand_field_initializer field_pattern": _field,
            "base_field_initializer": rules.of("op", "..."),
            "array_expression slice_pattern": rules.of("list"),
            "tuple_expression tuple_pattern unit_expression": lambda low, node: low.make(
                "list",
                node,
                *low.each(c for c in node.children if c.is_named != c.is_extra or c.type == "_"),
                text="tuple",
            ),
            "tuple_struct_pattern": rules.of("call"),
            "or_pattern": rules.of("or"),
            "binary_expression": rules.binary,
            "unary_expression": lambda low, node: (rules.last if low.text(node)[0] == "*" else rules.unary)(
                low, node
            ),
            "assignment_expression": rules.fields("assign", "left", "right"),
            "compound_assignment_expr": rules.augmented,
            "let_declaration": _let,
            "let_condition": rules.fields("matches", "value", "pattern"),
            "let_chain": rules.of("and"),
            "if_expression": rules.branches,
            "match_expression": _match,
            "for_expression": rules.fields("loop", "pattern", "value", "body", text="each"),
            "while_expression loop_expression": rules.while_loop,
            "async_block": lambda low, node: low.routine(
                node, "", lambda: Parts((), _result(rules.last(low, node)))
            ),
            "return_expression": _return,
            "break_expression": rules.of("break"),
            "continue_expression": rules.of("continue"),
            "function_item closure_expression": _function,
            "impl_item trait_item struct_item enum_item union_item": _container,
            "mod_item": _module,
            "const_item static_item field_declaration enum_variant": _member,
            "type_item function_signature_item": rules.declared_type,
            "macro_definition": lambda low, node: low.make(
                "assign", node, low.field(node, "name"), low.whole(node), text="let"
            ),
            "use_declaration": lambda low, node: low.make(
                "block", node, *_uses(low, parts(node)[-1], ""), text="flat"
            ),
        }
    ),
)
