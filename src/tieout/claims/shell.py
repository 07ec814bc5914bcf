"""A command line as steps: what each runs, where its output goes, and what its status depends on.

This is a lexer of its own because tree-sitter-bash misreads two forms that agents write all day: it takes
`cd a && pytest | tail` for `(cd a && pytest) | tail`, and fails on `git commit -F - <<EOF 2>&1 | tail`.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from tieout.claims.lexer import Token, tokens
from tieout.claims.paths import absolute

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.S)
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
_CLOSERS = frozenset((")", "}", "fi", "done", "then", "do", "else", "elif", "esac"))
_SEPARATORS = frozenset((";", "\n", "&", "&&", "||", "|"))
_KEYWORDS = frozenset(("!", "time", "(", "{", "if", "for", "while", "until"))
_SHELLS = ("sh", "bash", "zsh")
_DEEPEST = 20
_LONGEST_PATH = 1024

NO_STEP = -1


class Step(Struct):
    """The first command of a pipeline."""

    index: int
    words: list[str]
    cwd: str
    needs: int
    """It runs only if this step succeeded, and the step that this one needs, and so on. Or NO_STEP."""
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
    proves: int
    """The last step that succeeded if the whole line exits with 0. Or NO_STEP."""
    diverts: bool = False
    """Some step's output goes to a filter or a file."""

    def chain(self, index: int) -> Iterator[Step]:
        """A step and those that it needs, last first: in `a; b && c`, c and b."""
        while index != NO_STEP:
            yield self.steps[index]
            index = self.steps[index].needs


def parse(command: str, cwd: str = "") -> Script:
    parser = _Parser(tokens(command), cwd)
    proves = NO_STEP
    while parser.rest:
        proves = parser.sequence(NO_STEP)
        del parser.rest[-1:]  # A closer that nothing opened.
    return Script(parser.steps, proves, any(step.filters or step.stdout for step in parser.steps))


class _Parser:
    """Each rule takes the last step known to have succeeded, and returns the last if it succeeds itself."""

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
        rest = self.rest
        return rest.pop().text if rest and rest[-1].text in options and not rest[-1].quoted else ""

    def sequence(self, needs: int) -> int:
        proves = needs
        while self.rest and (word := self.peek()) not in _CLOSERS:
            if word in _SEPARATORS:
                self.rest.pop()
                continue
            first = len(self.steps)
            proves, binding = self.chain(needs)
            if self.take("&"):
                proves = needs
                for step in self.steps[first:]:
                    step.background = True
            elif binding:
                needs = proves
        return proves

    def chain(self, needs: int) -> tuple[int, bool]:
        """An and-or list, and whether its failure ends the script."""
        proves, binding = self.pipeline(needs), self.errexit
        while operator := self.take("&&", "||"):
            while self.take("\n"):
                pass
            first = len(self.steps)
            if operator == "&&":
                proves = self.pipeline(proves)
                continue
            self.pipeline(needs)
            for step in self.steps[first:]:
                step.fallback = True
            last = self.steps[-1].words if self.steps[first:] else []
            binding = last[:1] in (["exit"], ["return"]) and last[1:] != ["0"]
            proves = proves if binding else needs
        return proves, binding

    def pipeline(self, needs: int) -> int:
        negated, first, proves = "", len(self.steps), None
        if self.peek() in _KEYWORDS:
            negated = self.take("!")
            self.take("time")
            proves = self.compound(needs) if self.depth < _DEEPEST else None
        head = self.simple(needs)
        if proves is None:
            proves = self.add(head)
        tail = [head]
        while self.take("|", "|&"):
            self.take("\n")
            tail.append(self.simple(needs))
        for step in self.steps[first:] if tail[1:] or head.stdout else ():
            step.filters = [*step.filters, *(part.words for part in tail[1:])]
            if tail[-1].stdout:
                step.stdout, step.appends = tail[-1].stdout, tail[-1].appends
        return needs if negated or (tail[1:] and not self.pipefail) else proves

    def compound(self, needs: int) -> int | None:
        if not (opener := self.take("(", "{", "if", "for", "while", "until")):
            return None
        self.depth += 1
        cwd = self.cwd
        if opener == "for":
            self.simple(needs)
        proves = self.sequence(needs)
        while part := self.take("then", "do", "else", "elif"):
            self.sequence(proves if part == "then" else needs)
            proves = needs
        self.take(")", "}", "fi", "done")
        self.depth -= 1
        if opener == "(":
            self.cwd = cwd
        return proves

    def simple(self, needs: int) -> Step:
        step, rest = Step(len(self.steps), [], self.cwd, needs), self.rest
        while rest:
            token = rest.pop()
            if token.role == "word":
                step.words.append(self.expand(token.text) if self.variables else token.text)
            elif token.role == "operator" and token.text != "(":
                rest.append(token)
                break
            elif token.role == "stdin":
                step.stdin = token.text
            elif token.role in (">", ">>"):
                step.stdout, step.appends = absolute(self.expand(token.text), self.cwd), token.role == ">>"
        return step

    def expand(self, word: str) -> str:
        if "$" not in word or not self.variables:
            return word
        return _VARIABLE.sub(lambda found: self.variables.get(found[1] or found[2], found[0])[:65536], word)

    def add(self, step: Step) -> int:
        words = step.words
        while words and (words[0] == "export" or (assigned := _ASSIGNMENT.fullmatch(words[0]))):
            if words.pop(0) == "export":
                continue
            assert assigned
            self.variables[assigned[1]] = assigned[2]
            if not words and assigned[2].startswith("$(") and assigned[2].endswith(")"):
                return self.nested(assigned[2][2:-1], step.needs, f"${assigned[1]}")
        if not words:
            return step.needs
        if words[0] in ("cd", "pushd"):
            self.cwd = absolute(words[-1] if words[1:] else "~", self.cwd)[:_LONGEST_PATH]
        elif words[0] == "set":
            flags = "".join(word for word in words[1:] if word.startswith("-"))
            self.errexit = (self.errexit or "e" in flags) and "+e" not in words
            self.pipefail = "+o" not in words if "pipefail" in words else self.pipefail
        elif words[0].rpartition("/")[2] in _SHELLS and len(words) > 2 and re.fullmatch(r"-\w*c", words[-2]):
            return self.nested(words[-1], step.needs)
        self.steps.append(step)
        return step.index

    def nested(self, command: str, needs: int, captured_in: str = "") -> int:
        if self.depth >= _DEEPEST:
            return needs
        outer, first = (self.rest, self.cwd, self.errexit, self.pipefail, self.depth), len(self.steps)
        self.rest, self.depth = tokens(command)[::-1], self.depth + 1
        proves = self.sequence(needs)
        self.rest, self.cwd, self.errexit, self.pipefail, self.depth = outer
        for step in self.steps[first:]:
            step.stdout = step.stdout or captured_in
        return proves
