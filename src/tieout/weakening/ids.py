"""The parts that a finding's id is made from.

Waivers name ids, so the same loss must keep its id in every release. Nothing else may use these functions,
and what they return must not change, even where it is odd.
"""

import re

from tieout.change.released_tokens import Tokens, compare, tokenise
from tieout.syntax.model import Code, Routine
from tieout.syntax.source import SourceFile
from tieout.weakening.trace import Assertion, Skip

_OPENERS = ("expect", "assert", "require", "pytest", "t", "assertThat")
_RELATIONS = {"==": "==", "===": "==", "!=": "==", "!==": "==", "<": "<", ">=": "<", ">": ">", "<=": ">"}
_PRESENCE = re.compile("is_(some|none|ok|err|empty)|isPresent|nonNull|isNull|isEmpty|bool|Boolean")
_MEMBERSHIP = re.compile("includes|contains|has|contains_key|containsKey|hasOwnProperty")
_MARKER = re.compile(
    r"mark\.(?:skip(?:if)?|xfail)\b|pytest\.(?:skip|xfail)\b|@(?:unittest\.)?(?:skip\w*|expectedFailure)\b"
    r"|\.skipTest|raise (?:unittest\.)?SkipTest|__test__ = False"
    r"|\b(?:it|test|describe|suite|context|this|t)(?:\.\w+)?\.(?:skip(?:If)?|only|todo|fixme|failing|fails)\b"
    r"|\{ (?:skip|only): (?:true|[\"'])|\b[tb]\.Skip(?:f|Now)?|#\[ignore\b|@(?:Disabled\w*|Ignore)\b"
    r"|\bassume(?:True|False)|enabled = false"
)


def marker(skip: Skip) -> str:
    file, code = skip.site.file, skip.site.code
    start = max(code.start - len("raise "), file.source.rfind(b"\n", 0, code.start) + 1)
    found = _MARKER.search(file.text(start, min(code.end, code.start + 60)))
    return found[0] if found else skip.name


def of_assertion(assertion: Assertion) -> Tokens:
    return "assertion", assertion.site.file.path, assertion.site.holder, *_tokens(assertion)


def _tokens(assertion: Assertion) -> Tokens:
    file, code, statement = assertion.site.file, assertion.site.code, assertion.statement
    if statement.kind != "if":
        return _call(file, code)
    if re.match(rb"(debug_)?assert_(eq|ne)", file.source[statement.start : statement.start + 16]):
        return _operands([_of(file, each)[:20] for each in code.kids])
    return _condition(file, code)


def _between(file: SourceFile, start: int, end: int) -> Tokens:
    return tokenise(file.language, file.source[start:end])


def _of(file: SourceFile, code: Code) -> Tokens:
    return _between(file, code.start, min(code.end, code.start + 240))


def _fixedness(tokens: Tokens) -> tuple[bool, bool]:
    names = (each for each in tokens if each not in ("null", "true", "false"))
    is_literal = bool(tokens) and not any(each[0].isalpha() or each[0] in "_$" for each in names)
    return is_literal, is_literal or (bool(tokens) and tokens[-1].lstrip("_")[:1].isupper())


def _operands(given: list[Tokens]) -> Tokens:
    return sum(sorted([each for each in given if each != ("t",)][:2], key=_fixedness), ())


def _call(file: SourceFile, code: Code) -> Tokens:
    if code.kind != "call":
        return _of(file, code)
    callee = _between(file, max(code.start, code.kids[0].end - 240), code.kids[0].end)[-12:]
    parts = [each for kid in code.kids[1:41] for each in (kid.kids if _is_object(file, kid) else (kid,))]
    bare = [each.kids[0] if each.kind == "pair" else each for each in parts]
    given = [() if isinstance(each, Routine) else _of(file, each)[:20] for each in bare]
    keys = [(each.text,) if each.kind == "pair" else ("*",) * (each.text in ("...", "**")) for each in parts]
    flat = sum((key + value for key, value in zip(keys, given, strict=True)), ())[:40]
    if callee and re.search("(?i)raises|throws", callee[-1]):
        return ("raises", *flat)
    chained = tuple(each for each in callee[:-1] if each not in _OPENERS)
    return chained + flat if chained else _operands(given)


def _is_object(file: SourceFile, code: Code) -> bool:
    return code.kind == "record" and file.source[code.start] == ord("{") and file.language.block_scope


def _condition(file: SourceFile, code: Code) -> Tokens:
    if code.kind in ("or", "and", "not"):
        return _condition(file, code.kids[0])
    if code.kind == "op" and len(code.kids) == 2:
        left, right = (_of(file, each) for each in code.kids)
        if code.text in _RELATIONS:
            return _comparison(left, _RELATIONS[code.text], right)
        if code.text in ("in", "not in") and code.kids[1].kind == "list" and code.kids[1].kids:
            return _comparison(left, "==", _of(file, code.kids[1].kids[0]))
        if code.text in ("in", "not in", "instanceof"):
            return left + right
    if code.kind == "call":
        name, receiver = code.kids[0].text, _of(file, code.kids[0])[-12:-1]
        arguments = [_of(file, each) for each in code.kids[1:]]
        if _PRESENCE.fullmatch(name) and len(arguments) < 2:
            return arguments[0] if arguments else receiver
        if name == "equals" and arguments:
            return _comparison(arguments[0], "==", (*arguments, receiver)[1])
        if _MEMBERSHIP.fullmatch(name) and len(arguments) == 1:
            return arguments[0] + receiver
    tokens = _of(file, code)
    if len(tokens) > 1 and tokens[-1] in ("length", "size"):
        return tokens[:-1]
    return tokens[1:] if tokens[1:] and tokens[0] == "len" else tokens


def _comparison(left: Tokens, relation: str, right: Tokens) -> Tokens:
    return compare(left, relation, right)[1]
