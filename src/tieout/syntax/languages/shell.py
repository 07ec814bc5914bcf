"""The POSIX shell and Bash. A command is a call whose value is its success, and `exit` raises."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache

from tree_sitter import Node

from tieout.syntax import rules, values
from tieout.syntax.language import Language, Lowering, parts, table
from tieout.syntax.linking import Linking
from tieout.syntax.model import NOTHING, Code, Parts
from tieout.syntax.spelling import Spelling
from tieout.syntax.testing import Testing

_BATS = re.compile(rb"""(?m)^[ \t]*(@test +(["']).*\2) *\{""")
_POSITION = re.compile(rb"\$\{?([1-9])")
_TRIM = re.compile(rb"""(\$\{\w+[%#]+)[^{}$"'`\\\n]+(?=\})""")
_OPERATORS = {"=": "==", "-a": "and", "-o": "or", "-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">="}
_OPERATORS |= {"-eq": "===", "-ne": "!=="}
_READERS = ("read", "mapfile", "readarray", "getopts")
_UNSPLIT = ("variable_assignment", "string", "case_statement", "expansion", "heredoc_body", "subscript")
_EXPRESSIONS = ("binary_expression", "unary_expression", "parenthesized_expression", "concatenation")


def _prepare(source: bytes) -> bytes:
    """Make a function of each test of Bats, and respell what the grammar lacks: `! {`, `10#$a`, `${a%]}`."""
    source = source.replace(b"! {", b"  {")
    source = re.sub(rb"(?<=\d)[#x](?=\$)", b"+", source)
    source = _TRIM.sub(lambda match: match[1].ljust(len(match[0]), b"_"), source)
    source = re.sub(rb"(\$\{\w+:)\$(?=\w)", rb"\1_", source)
    return _BATS.sub(lambda match: match[0].replace(match[1], b"()".rjust(len(match[1]), b"_")), source)


def _word(low: Lowering, node: Node) -> Code:
    """Quotes make no difference to a word, unless the shell would expand it."""
    text = low.text(node)
    if (
        text.isidentifier()
        and node.parent
        and node.parent.type.endswith("expression")
        and _is_arithmetic(node.parent)
    ):
        return low.make("name", node, text=text)
    if re.search(r"[*?[{\\]|^~", text):
        return low.make("other", node, text=text)
    return rules.number(low, node) if text.isdigit() else rules.quoted(low, node, text)


def _quoted(low: Lowering, node: Node) -> Code:
    """A string in double quotes, or a here-document."""
    margin = node.type == "string"
    pieces, at, end = [], node.start_byte + margin, node.end_byte - margin
    for each in (*(one for one in parts(node) if not one.type.endswith("_content")), None):
        # After a space, the grammar counts the space as part of an expansion.
        stop = each.end_byte - len((each.text or b"").lstrip()) if each else end
        if text := low.source[at:stop].decode(errors="replace"):
            pieces.append(rules.quoted(low, Code("other", "", (), at, stop), text))
        if each:
            pieces.append(low(each))
            at = each.end_byte
    return _joined(low, node, pieces)


def _joined(low: Lowering, node: Node, pieces: Sequence[Code]) -> Code:
    found = rules.template(low, node, pieces)
    if rules.is_string(found) and found.text[1:].isdigit():
        return low.make("literal", node, text=found.text[1:])
    return found.kids[0] if len(found.kids) == 1 else found


@lru_cache(maxsize=8)
def _shifts(source: bytes) -> list[int]:
    return [match.start() for match in re.finditer(rb"\bshift\b", source)]


def _variable(low: Lowering, node: Node) -> Code:
    """After a `shift`, `$1` is another value."""
    name = low.text(node)
    if name.isdigit() or name in "@*#":
        holder, places = node, _shifts(low.source)
        while holder.parent and holder.type != "function_definition":
            holder = holder.parent
        shifts = bisect_left(places, node.start_byte) - bisect_left(places, holder.start_byte)
        name = f"${name}" + f" after {shifts} shifts" * bool(shifts)
    return low.make("name", node, text=name)


def _split(low: Lowering, node: Node, value: Code) -> Code:
    """Outside quotes an expansion is split into words, so `$a` is not `"$a"`."""
    holder = node.parent
    while holder and holder.type in _EXPRESSIONS:
        holder = holder.parent
    is_whole = not holder or holder.type in _UNSPLIT or holder.children[0].type in ("[[", "((", "$((")
    return (
        value if is_whole or value.text in ("?", "$#", "$") else low.make("op", node, value, text="unquoted")
    )


def _expansion(low: Lowering, node: Node) -> Code:
    is_plain = node.type == "simple_expansion" or node.child_count == 3
    value = rules.last(low, node) if is_plain and parts(node) else low.whole(node)
    return _split(low, node, low.make(value.kind, node, *value.kids, text=value.text))


def _substitution(low: Lowering, node: Node) -> Code:
    return _split(low, node, low.make("op", node, _subshell(low, node), text="output of"))


def _subshell(low: Lowering, node: Node) -> Code:
    """What it assigns, and its `exit`, end with it."""
    kids = low.inside(node)
    if len(kids) == 1 and not any(each.kind in ("raise", "return", "assign") for each in kids[0].walk()):
        return kids[0]
    return low.make(
        "op", node, low.make("defer", node, _statements(low, node, kids), text="subshell"), text="status"
    )


def _command(low: Lowering, node: Node) -> Code:
    named, arguments, settings = node.child_by_field_name("name"), list[Code](), list[Code]()
    for each in parts(node):
        if each.type == "variable_assignment":
            settings.append(low.make("pair", each, low.field(each, "value"), text=low.name(each)))
        elif each != named:
            arguments.append(low(each))
    callee = rules.first(low, named) if named else NOTHING
    name = callee.text[1:] if rules.is_string(callee) else ""
    if name in (":", "true", "false") and not arguments:
        return low.make("literal", node, text=name.replace(":", "true"))
    if name == "return":
        return low.make("return", node, _status(low, node, arguments))
    if name in ("break", "continue"):
        return low.make("break" if name == "break" else "continue", node, *arguments)
    if name in _READERS:
        arguments = [_filled(low, each) for each in arguments]
    callee = low.make("name", callee, text="source" if name == "." else name) if name else callee
    found = low.make("call", node, callee, *arguments, *settings)
    return low.make("raise", node, found) if name == "exit" else found


def _filled(low: Lowering, word: Code) -> Code:
    """`read a` assigns to `a`."""
    if not (rules.is_string(word) and word.text[1:].isidentifier()):
        return word
    name = low.make("name", word, text=word.text[1:])
    return low.make("assign", word, name, low.make("op", word, word, text="read into"))


def _status(low: Lowering, node: Node, given: Sequence[Code]) -> Code:
    """0 is true, and any other number false. With none, it is that of the last command."""
    code = given[0] if given else low.make("name", node, text="?")
    if code.kind != "literal":
        return code
    truth = low.make("literal", code, text="true" if code.text == "0" else "false")
    return truth if code.text in ("0", "1") else low.make("and", code, truth, code)


def _redirect(low: Lowering, node: Node) -> Code:
    operator = low.name(node, "descriptor") + next(each.type for each in node.children if not each.is_named)
    aside = (node.child_by_field_name("right"), node.child_by_field_name("descriptor"))
    kids = (
        each
        for each in parts(node)
        if each not in aside and each.type not in ("heredoc_start", "heredoc_end")
    )
    return low.make("op", node, *low.each(kids), text=operator)


def _redirected(low: Lowering, node: Node) -> Code:
    body = node.child_by_field_name("body")
    redirects = low.each(each for each in parts(node) if each != body)
    found, last = _with_redirects(low(body), redirects, node.start_byte, node.end_byte), parts(node)[-1]
    if right := last.child_by_field_name("right"):  # `cat <<END || exit`
        return values.binary(low, node, low.name(last, "operator"), found, low(right))
    return found


def _with_redirects(code: Code, redirects: Sequence[Code], start: int, end: int) -> Code:
    """The grammar gives `a && b > c` the redirection of `b`."""
    kids = list(code.kids)
    if code.kind == "call":
        kids += redirects
    elif code.kind in ("and", "or", "not", "raise") or (code.kind, code.text) in (("op", "|"), ("if", "let")):
        at = 1 if code.kind == "if" else -1
        kids[at] = _with_redirects(kids[at], redirects, kids[at].start, end)
    else:
        held = Code("list", "", tuple(redirects), redirects[0].start, end)
        return Code("with", "", (held, _statement(code)), start, end)
    return Code(code.kind, code.text, tuple(kids), start, end)


def _pipeline(low: Lowering, node: Node) -> Code:
    """The grammar gives the `!` of `! a | b` to `a` alone."""
    first, *rest = low.inside(node)
    if first.kind == "not" and rest:
        return low.make("not", node, low.make("op", node, first.kids[0], *rest, text="|"))
    stages = first.kids if first.text == "|" and first.kind == "op" else (first,)
    return low.make("op", node, *stages, *rest, text="|")


def _list(low: Lowering, node: Node) -> Code:
    operator = next(each.type for each in node.children if each.type in ("&&", "||"))
    return values.binary(low, node, operator, *low.inside(node))


def _test(low: Lowering, node: Node) -> Code:
    """`[ a ]` and `[[ a ]]` are their condition."""
    inner = parts(node)
    if len(inner) != 1:
        return low.whole(node)
    found = _operand(low, inner[0])
    return low.make(found.kind, node, *found.kids, text=found.text)


def _operand(low: Lowering, node: Node) -> Code:
    """A word by itself asks whether it is not empty."""
    if node.type in _EXPRESSIONS[:3]:
        return low(node)
    return low.make("not", node, low.make("op", node, low(node), rules.quoted(low, node, ""), text="=="))


def _unary(low: Lowering, node: Node) -> Code:
    operator, operand = low.text(node.children[0]), parts(node)[-1]
    if operator in ("++", "--"):
        return rules.step(low, node)
    if operator in ("!", "-n", "-z"):
        test = _operand(low, operand)
        if operator == "-n":
            return low.make(test.kind, node, *test.kids, text=test.text)
        return low.make("not", node, test)
    return low.make("op", node, low(operand), text=operator)


def _binary(low: Lowering, node: Node) -> Code:
    first, last = node.child_by_field_name("left"), node.child_by_field_name("right")
    operator = low.name(node, "operator")
    if first is None or last is None or len(node.children_by_field_name("right")) > 1:
        return low.whole(node)
    if operator in ("&&", "||", "-a", "-o"):
        return rules.operation(
            low, node, _OPERATORS.get(operator, operator), _operand(low, first), _operand(low, last)
        )
    if operator in ("=", "+=", "-=") and _is_arithmetic(node):
        return rules.augmented(low, node)
    # The grammar reads `! a = b` as `(! a) = b`.
    is_negated = first.type == "unary_expression" and first.children[0].type == "!"
    left = rules.last(low, first) if is_negated else low(first)
    operator = f"sorts {operator}" if operator in ("<", ">") and not _is_arithmetic(node) else operator
    found = low.make("op", node, left, low(last), text=_OPERATORS.get(operator, operator))
    return low.make("not", node, found) if is_negated else found


def _is_arithmetic(node: Node) -> bool:
    while node.parent and node.type.endswith("expression"):
        node = node.parent
    return node.type != "test_command"


def _assignment(low: Lowering, node: Node, scope: str = "") -> Code:
    target, value = low.field(node, "name"), low.field(node, "value")
    value = rules.quoted(low, node, "") if value is NOTHING else value
    if rules.keywords(low, node, "+="):
        value = low.make("op", node, target, value, text="+")
    return low.make("assign", node, target, value, text=scope)


def _declaration(low: Lowering, node: Node) -> Code:
    keyword, inner = node.children[0].type, parts(node)
    flags = "".join(low.text(each) for each in inner if each.type == "word")
    scope = "" if keyword in ("export", "readonly") or "g" in flags else "let"
    found = []
    for each in inner:
        if each.type == "variable_assignment":
            code = _assignment(low, each, scope)
        elif each.type == "variable_name" and scope:
            # `read a` may set it later, so it is not known to be empty.
            code = low.make("assign", each, low(each), low(each), text=scope)
        elif each.type == "word":
            continue
        else:
            code = low.make("call", each, low.make("name", node.children[0], text=keyword), low(each))
        if code.kind == "assign" and (how := "x" * (keyword == "export") + re.sub("[-rg]", "", flags)):
            value = low.make("op", code, code.kids[1], text=f"declare -{how}")
            code = low.make("assign", code, code.kids[0], value, text=scope)
        found.append(code)
    if len(found) == 1:
        return rules.decorated(found[0], (), node.start_byte)
    return low.make("block", node, *found, text="flat")


def _statement(code: Code) -> Code:
    """No block is a scope. A test by itself is an assertion, as it is under `set -e`."""
    if code.kind == "literal":
        return NOTHING if code.text == "true" else code
    if code.kind == "not" or (code.kind == "op" and re.fullmatch(r"[=!<>]=*~?|-\w+", code.text)):
        return Code(
            "if", "assert", (code, NOTHING, Code("raise", "", (), code.start, code.end)), code.start, code.end
        )
    if code.kind == "or" and code.kids[-1].text == "true":
        return Code("op", "ignoring failure", code.kids[:-1], code.start, code.end)
    return values.statement(code, "flat")


def _sequence(low: Lowering, node: Node, kids: Sequence[Code]) -> Code:
    """Commands whose last one gives their status. A `&` after one starts it in the background."""
    started = {each.prev_sibling.end_byte for each in node.children if each.type == "&" and each.prev_sibling}
    listed = [
        low.make("defer", each, each, text="background") if each.end in started else each for each in kids
    ]
    *rest, last = listed or [NOTHING]
    return low.make(
        "block", node, *(one for each in rest if (one := _statement(each)) is not NOTHING), last, text="value"
    )


def _statements(low: Lowering, node: Node, kids: Sequence[Code] | None = None) -> Code:
    *rest, last = _sequence(low, node, low.inside(node) if kids is None else kids).kids
    return low.make(
        "block", node, *rest, *([] if (one := _statement(last)) is NOTHING else [one]), text="flat"
    )


def _group(low: Lowering, node: Node) -> Code:
    if node.children[0].type == "((":
        kids = low.inside(node)
        return kids[0] if len(kids) == 1 and kids[0].text in _OPERATORS.values() else low.whole(node)
    found = _sequence(low, node, low.inside(node))
    return values.negated(found) if low.source.endswith(b"! ", 0, node.start_byte) else found


def _condition(low: Lowering, node: Node, nodes: Sequence[Node]) -> Code:
    kids = low.each(nodes)
    return kids[0] if len(kids) == 1 else _sequence(low, node, kids)


def _if(low: Lowering, node: Node) -> Code:
    kids, otherwise = list[Code](), NOTHING
    clauses = [each for each in parts(node) if each.type in ("elif_clause", "else_clause")]
    for clause in (node, *clauses):
        if clause.type == "else_clause":
            otherwise = _statements(low, clause)
            continue
        then = next((each.start_byte for each in clause.children if each.type == "then"), 0)
        own = [each for each in parts(clause) if each not in clauses]
        tests = [each for each in own if each.start_byte < then]
        test, body = _condition(low, clause, tests), _statements(low, clause, low.each(own[len(tests) :]))
        end = own[-1].end_byte if own else clause.end_byte
        kids += (test, Code("block", "flat", body.kids, then, max(then, end)))
    return low.make("if", node, *kids, otherwise, text="if")


def _case(low: Lowering, node: Node) -> Code:
    subject, arms = low.field(node, "value"), []
    for item in (each for each in parts(node) if each.type == "case_item"):
        patterns = item.children_by_field_name("value")
        tests = [rules.equals(subject, each) for each in low.each(patterns)]
        body = low.each(each for each in parts(item) if each not in patterns)
        body += tuple(map(low.whole, item.children_by_field_name("fallthrough")))
        is_default = [low.text(each) for each in patterns] == ["*"]
        arms.append((None if is_default or not tests else rules.any_of(tests), _statements(low, item, body)))
    return rules.cases(low, node, arms)


def _for(low: Lowering, node: Node) -> Code:
    listed = low.each(node.children_by_field_name("value"))
    source = (
        Code("list", "", listed, listed[0].start, listed[-1].end)
        if listed
        else low.make("name", node, text="$@")
    )
    return low.make("loop", node, low.field(node, "variable"), source, low.field(node, "body"), text="each")


def _while(low: Lowering, node: Node) -> Code:
    test = _condition(low, node, parts(node)[:-1])
    test = values.negated(test) if node.children[0].type == "until" else test
    return low.make("loop", node, test, NOTHING, low.field(node, "body"), text="while")


def _function(low: Lowering, node: Node) -> Code:
    title = _BATS.match(low.source, low.source.rfind(b"\n", 0, node.start_byte) + 1)

    def read() -> Parts:
        body = low.field(node, "body")
        # Only a function that is one command or ends in a test is taken to be there for its status.
        last = body.kids[-1] if body.kind == "block" else body
        is_test = _statement(last).text == "assert" or (body.kids == (last,) and last.kind == "call")
        if is_test and not title:
            body = values.returned(body, "flat")
        elif body.kind == "block":
            body = low.make("block", body, *body.kids[:-1], _statement(last))
        if redirects := low.each(node.children_by_field_name("redirect")):
            body = _with_redirects(body, redirects, body.start, node.end_byte)
        used = {
            int(each[1]): each
            for each in reversed(list(_POSITION.finditer(low.source, node.start_byte, node.end_byte)))
        }
        places = (
            (at, used[at].span() if at in used else (node.start_byte,) * 2)
            for at in range(1, max(used, default=0) + 1)
        )
        names = (Code("name", f"${at}", (), *span) for at, span in places)
        return Parts(tuple(low.make("parameter", each, each, NOTHING) for each in names), body)

    if not title:
        return low.routine(node, low.name(node), read)
    named = Code("name", "@test", (), title.start(1), title.start(2))
    text = Code(
        "literal",
        '"' + title[1][title.start(2) - title.start(1) + 1 : -1].decode(errors="replace"),
        (),
        title.start(2),
        title.end(1),
    )
    return low.make("call", node, named, text, low.routine(node, "", read))


_TESTING = Testing(
    functions=r"test\w*",
    cases=r"@test",
    hooks=r"(setup|teardown)(_file)?|(oneTime)?([sS]etUp|[tT]earDown)",
    skips=r"^(skip|startSkipping)",
    platforms=r"(?i)uname|OSTYPE|darwin|linux|version",
    asserts=r"^(assert|refute)\w*",
    comment="#",
    suppressions=r"#\s*shellcheck disable",
)

LANGUAGE = Language(
    name="shell",
    grammars={"": "tree_sitter_bash:language"},
    spelling=Spelling(
        fail=b' echo "tieout canary" >&2; exit 97;',
        fail_on_load=b'echo "tieout canary" >&2; exit 97',
        never=b"false && { %s; }",
        always=b"true || { %s; }",
        skip=b"if false; then %s; fi",
        null=b"''",
        inert=(b"\n: <<'TIEOUT_INERT'", b"TIEOUT_INERT\n"),
    ),
    folder_scope=True,
    calls_interact=True,
    void="true",
    odd_names=rb"(?<=\$)\w+|\b\w+(?:[-:.]+\w+)+",
    prepare=_prepare,
    negation="! ",
    empty_statement=":",
    linking=Linking(
        targets=lambda code, importer, project: (),
        namespace=b"",
        # Any expansion will do, since a variable that nothing sets may come from the environment.
        bindings=(
            rb"\bNAME *\(\)",
            rb"\b(function|alias) NAME\b",
            rb"\bNAME\+?=",
            rb"\$\{[#!]?NAME\b",
            rb"\$NAME",
        ),
    ),
    testing=_TESTING,
    rules=table(
        {
            "program do_group": _statements,
            "compound_statement": _group,
            "subshell": _subshell,
            "parenthesized_expression": lambda low, node: (
                _operand(low, parts(node)[0]) if not _is_arithmetic(node) else rules.first(low, node)
            ),
            "word extglob_pattern": _word,
            "number": rules.number,
            "raw_string": lambda low, node: _joined(
                low, node, [rules.quoted(low, node, low.text(node)[1:-1], True)]
            ),
            "string heredoc_body": _quoted,
            "concatenation": lambda low, node: _joined(
                low, node, [low(each) if each.is_named else _word(low, each) for each in node.children]
            ),
            "variable_name special_variable_name": _variable,
            "simple_expansion expansion": _expansion,
            "command_substitution": _substitution,
            "subscript": rules.of("index"),
            "array": rules.of("list"),
            "command": _command,
            "file_redirect heredoc_redirect herestring_redirect": _redirect,
            "redirected_statement": _redirected,
            "pipeline": _pipeline,
            "list": _list,
            "negated_command": rules.of("not"),
            "test_command": _test,
            "unary_expression": _unary,
            "postfix_expression": rules.step,
            "binary_expression": _binary,
            "variable_assignment": _assignment,
            "variable_assignments": rules.of("block", "flat"),
            "declaration_command": _declaration,
            "if_statement": _if,
            "case_statement": _case,
            "for_statement": _for,
            "c_style_for_statement": rules.for_loop("initializer"),
            "while_statement": _while,
            "function_definition": _function,
        }
    ),
)
