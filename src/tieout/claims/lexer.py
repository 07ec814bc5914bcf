"""Split a command line into words, operators and redirections, with its quoting and heredocs resolved."""

import re
from itertools import repeat

from msgspec import Struct

_TOKEN = re.compile(
    r"""(?:[ \t\r]|\\\n)*(?:
      (?P<comment>\#[^\n]*)
    | (?P<heredoc><<-?[ \t]*(?:'[^'\n]*'|"[^"\n]*"|\\?[\w.-]+))
    | (?P<ignored>\d*[<>]&[\d-]+)
    | (?P<redirect>&>>?|\d*>>?\|?|<<<|<(?!\())
    | (?P<operator>&&|\|\||\|&|[;&|()\n])
    | (?P<plain>(?:[^\s;&|()<>'"\\$`]++(?=[\s;&|)]|$)(?:\ +(?!\#))?)+)
    | (?P<word>(?=.))
    )""",
    re.X | re.S,
)
_PART = re.compile(r"""[^\s;&|()<>'"\\$`]+|'[^']*'?|\$'(?:[^'\\]|\\.)*+'?|\\.|`[^`]*`?|[$<]\(|["$]""", re.S)
_IN_QUOTES = re.compile(r'[^"\\$]+|\\.|\$\(|["$]', re.S)
_IN_PARENS = re.compile(r"""<<-?[ \t]*['"\\]?(\w+)['"]?|'[^']*'|"(?:[^"\\]|\\.)*+"|\\.|[()]""", re.S)
_CAT_HEREDOC = re.compile(r"\$\(\s*cat\s+<<-?\s*\S+\n(.*)\n\s*\w+\s*\)", re.S)
_ROLES = {">": ">", "1>": ">", "&>": ">", ">|": ">", ">>": ">>", "1>>": ">>", "&>>": ">>", "<<<": "stdin"}


class Token(Struct, gc=False):
    role: str
    """`word`, `operator`, `stdin` (a heredoc's text), or `>` or `>>` (a file that takes the output)."""
    text: str
    quoted: bool = False


def tokens(command: str) -> list[Token]:
    found: list[Token] = []
    heredocs: list[Token] = []
    position, role = 0, "word"
    while match := _TOKEN.match(command, position):
        kind, position = match.lastgroup or "", match.end()
        text = match[kind]
        if kind == "plain":
            found += map(Token, repeat("word"), text.split())
            if role != "word":
                first = found[-len(text.split())]
                first.role, first.quoted, role = role, True, "word"
        elif kind == "word":
            text, position = _word(command, position)
            found.append(Token(role, text, True))
            role = "word"
        elif kind == "redirect":
            role = _ROLES.get(text, "other")
        elif kind == "heredoc":
            heredocs.append(Token("stdin", text.lstrip("<- \t").strip("'\"\\"), True))
            found.append(heredocs[-1])
        elif kind == "operator":
            found.append(Token("operator", text))
            while text == "\n" and heredocs:
                heredoc = heredocs.pop(0)
                heredoc.text, position = _heredoc(command, position, heredoc.text)
    return found


def _heredoc(command: str, start: int, delimiter: str) -> tuple[str, int]:
    end = re.compile(rf"^[ \t]*{re.escape(delimiter)}(?=\r?$|\))", re.M).search(command, start)
    return (command[start : end.start()], end.end()) if end else (command[start:], len(command))


def _word(command: str, start: int) -> tuple[str, int]:
    parts, position, quoted = [], start, False
    while match := (_IN_QUOTES if quoted else _PART).match(command, position):
        part, position = match[0], match.end()
        if part == '"':
            quoted = not quoted
        elif part in ("$(", "<("):
            position = _closing(command, position)
            whole = command[match.start() : position]
            parts.append(body[1] if (body := _CAT_HEREDOC.fullmatch(whole)) else whole)
        elif part[0] == "\\":
            parts.append(part if quoted and part[1] not in '"$`\\\n' else part[1].strip("\n"))
        elif not quoted and part[0] == "'":
            parts.append(part[1:].removesuffix("'"))
        elif not quoted and part.startswith("$'"):
            parts.append(part[2:-1].replace("\\n", "\n").replace("\\'", "'"))
        else:
            parts.append(part)
    return "".join(parts), max(position, start + 1)


def _closing(command: str, position: int) -> int:
    """The end of a substitution. A heredoc in it may hold any quote or bracket."""
    depth = 1
    while depth and (match := _IN_PARENS.search(command, position)):
        position = match.end()
        if match[1]:
            position = _heredoc(command, position, match[1])[1]
        else:
            depth += (match[0] == "(") - (match[0] == ")")
    return len(command) if depth else position
