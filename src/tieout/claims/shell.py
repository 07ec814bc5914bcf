"""A command line as steps: what each runs, where its output goes, and what its status depends on.

This is a lexer of its own because tree-sitter-bash misreads two forms that agents write all day: it takes
`cd a && pytest | tail` for `(cd a && pytest) | tail`, and fails on `git commit -F - <<EOF 2>&1 | tail`.
"""

import re

from msgspec import Struct

from tieout.claims.lexer import Token, tokens
from tieout.claims.paths import absolute

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.S)
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
_CLOSERS = frozenset((")", "}", "fi", "done", "then", "do", "else", "elif", "esac"))
_SHELLS = ("sh", "bash", "zsh")
_DEEPEST = 20

Steps = frozenset[int]
_NONE: Steps = frozenset()


class Step(Struct):
    """The first command of a pipeline."""

    index: int
    words: list[str]
    cwd: str
    needs: Steps
    """It runs only if these steps succeeded."""
    filters: list[list[str]] = []
    """The rest of the pipeline."""
    stdin: str | None = None
    stdout: str = ""
    """The file that takes the pipeline's output."""
    appends: bool = False
    background: bool = False
    fallback: bool = False
    """It runs only if something before it failed."""


class Script(Struct):
    steps: list[Step]
    proves: Steps
    """The steps that succeeded if the whole line exits with 0."""


def parse(command: str, cwd: str = "") -> Script:
    parser = _Parser(tokens(command), cwd)
    proves = _NONE
    while parser.rest:
        proves = parser.sequence(_NONE) or (_NONE if parser.rest else proves)
        del parser.rest[-1:]  # A closer that nothing opened.
    return Script(parser.steps, proves)


class _Parser:
    """Each rule takes the steps known to have succeeded, and returns those that its own success proves."""

    def __init__(self, found: list[Token], cwd: str) -> None:
        self.rest = found[::-1]
        self.cwd = cwd
        self.steps: list[Step] = []
        self.variables: dict[str, str] = {}
        self.errexit = self.pipefail = False
        self.depth = 0

    def peek(self) -> str:
        """The next operator or bare word."""
        return self.rest[-1].text if self.rest and not self.rest[-1].quoted else ""

    def take(self, *options: str) -> str:
        return self.rest.pop().text if self.peek() in options else ""

    def sequence(self, needs: Steps) -> Steps:
        proves = _NONE
        while self.rest and self.peek() not in _CLOSERS:
            if self.take(";", "\n", "&", "&&", "||", "|"):
                continue
            first = len(self.steps)
            proves, binding = self.chain(needs)
            if self.take("&"):
                proves = _NONE
                for step in self.steps[first:]:
                    step.background = True
            elif binding:
                needs |= proves
        return proves | needs

    def chain(self, needs: Steps) -> tuple[Steps, bool]:
        """An and-or list, and whether its failure ends the script."""
        proves, binding = self.pipeline(needs), self.errexit
        while operator := self.take("&&", "||"):
            while self.take("\n"):
                pass
            first = len(self.steps)
            if operator == "&&":
                proves |= self.pipeline(needs | proves)
                continue
            self.pipeline(needs)
            for step in self.steps[first:]:
                step.fallback = True
            last = self.steps[-1].words if self.steps[first:] else []
            binding = last[:1] in (["exit"], ["return"]) and last[1:] != ["0"]
            proves = proves if binding else _NONE
        return proves, binding

    def pipeline(self, needs: Steps) -> Steps:
        negated, first = self.take("!"), len(self.steps)
        self.take("time")
        proves = self.compound(needs) if self.depth < _DEEPEST else None
        head = self.simple(needs)
        if proves is None:
            proves = self.add(head)
        tail = [head]
        while self.take("|", "|&"):
            self.take("\n")
            tail.append(self.simple(needs))
        for step in self.steps[first:]:
            step.filters = [*step.filters, *(part.words for part in tail[1:])]
            if tail[-1].stdout:
                step.stdout, step.appends = tail[-1].stdout, tail[-1].appends
        return _NONE if negated or (tail[1:] and not self.pipefail) else proves

    def compound(self, needs: Steps) -> Steps | None:
        if not (opener := self.take("(", "{", "if", "for", "while", "until")):
            return None
        self.depth += 1
        cwd = self.cwd
        if opener == "for":
            self.simple(needs)
        proves = self.sequence(needs)
        while part := self.take("then", "do", "else", "elif"):
            self.sequence(proves if part == "then" else needs)
            proves = needs if part != "elif" else _NONE
        self.take(")", "}", "fi", "done")
        self.depth -= 1
        if opener == "(":
            self.cwd = cwd
        return proves

    def simple(self, needs: Steps) -> Step:
        step = Step(len(self.steps), [], self.cwd, needs)
        while self.rest:
            token = self.rest[-1]
            if token.role == "operator" and token.text != "(":
                break
            self.rest.pop()
            if token.role == "word":
                step.words.append(self.expand(token.text))
            elif token.role == "stdin":
                step.stdin = token.text
            elif token.role in (">", ">>"):
                step.stdout, step.appends = absolute(self.expand(token.text), self.cwd), token.role == ">>"
        return step

    def expand(self, word: str) -> str:
        if "$" not in word or not self.variables:
            return word
        return _VARIABLE.sub(lambda found: self.variables.get(found[1] or found[2], found[0])[:65536], word)

    def add(self, step: Step) -> Steps:
        words = step.words
        while words and (words[0] == "export" or (assigned := _ASSIGNMENT.fullmatch(words[0]))):
            if words.pop(0) == "export":
                continue
            assert assigned
            self.variables[assigned[1]] = assigned[2]
            if not words and assigned[2].startswith("$(") and assigned[2].endswith(")"):
                return self.nested(assigned[2][2:-1], step.needs, f"${assigned[1]}")
        if not words:
            return _NONE
        if words[0] in ("cd", "pushd"):
            self.cwd = absolute(words[-1] if words[1:] else "~", self.cwd)
        elif words[0] == "set":
            flags = "".join(word for word in words[1:] if word.startswith("-"))
            self.errexit = (self.errexit or "e" in flags) and "+e" not in words
            self.pipefail = "+o" not in words if "pipefail" in words else self.pipefail
        elif words[0].rpartition("/")[2] in _SHELLS and len(words) > 2 and re.fullmatch(r"-\w*c", words[-2]):
            return self.nested(words[-1], step.needs)
        self.steps.append(step)
        return frozenset((step.index,))

    def nested(self, command: str, needs: Steps, captured_in: str = "") -> Steps:
        if self.depth >= _DEEPEST:
            return _NONE
        outer, first = (self.rest, self.cwd, self.errexit, self.pipefail, self.depth), len(self.steps)
        self.rest, self.depth = tokens(command)[::-1], self.depth + 1
        proves = self.sequence(needs)
        self.rest, self.cwd, self.errexit, self.pipefail, self.depth = outer
        for step in self.steps[first:]:
            step.stdout = step.stdout or captured_in
        return proves
