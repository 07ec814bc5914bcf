"""The text that a command publishes: a commit message, a pull request, a comment."""

from collections.abc import Callable
from typing import NamedTuple

from tieout.claims.paths import absolute, name
from tieout.claims.runs.wrappers import git_verb, unwrap
from tieout.claims.shell import Step

_POSTERS = frozenset(("git", "gh", "glab"))
_TEXT = ("-m", "--message", "-t", "--title", "-b", "--body", "--description", "--subject", "--comment")
_FILE = ("-F", "--file", "--body-file")
_FIELDS = ("-f", "-F", "--field", "--raw-field")


class Post(NamedTuple):
    where: str
    text: str
    body_file: str = ""


def post_of(step: Step, read: Callable[[str], str]) -> Post | None:
    """`read` gives the content of a body file, or nothing."""
    if not step.filters and not _POSTERS.intersection(map(name, step.words[:6])):
        return None
    piped = [unwrap(words) for words in step.filters if _POSTERS.intersection(words[:1])]
    words = piped[0] if piped else unwrap(step.words)
    where = _destination(words) if words else ""
    if not where:
        return None
    stdin = step.stdin or (" ".join(step.words[1:]).replace("\\n", "\n") if piped else "")

    files = [""]

    def content(path: str) -> str:
        if path in ("-", "/dev/stdin"):
            return stdin
        files.append(absolute(path, step.cwd))
        return read(files[-1])

    parts = []
    for flag, value in _options(words):
        if words[1] == "api":
            field, _, text = value.partition("=")
            if flag in _FIELDS and field in ("body", "title"):
                parts.append(content(text[1:]) if text.startswith("@") else text)
        elif flag in _FILE:
            parts.append(content(value))
        elif flag in _TEXT or (where == "commit" and flag[1] != "-" and flag.endswith("m")):
            parts.append(value)
    texts = [content(part[6:-1].strip()) if part.startswith("$(cat ") else part for part in parts]
    return Post(where, "\n\n".join(texts).replace("\\n", "\n"), files[-1])


def _destination(words: list[str]) -> str:
    program = name(words[0])
    if program == "git":
        return "commit" if git_verb(words)[0] == "commit" else ""
    if program not in ("gh", "glab") or len(words) < 3:
        return ""
    if words[1] == "api":
        return "comment" if any("comments" in word or "reviews" in word for word in words[2:6]) else "pr"
    if words[1] in ("pr", "mr", "issue") and words[2] in ("comment", "review", "note", "close"):
        return "comment"
    return "pr" if words[1] in ("pr", "mr") and words[2] in ("create", "edit", "update", "merge") else ""


def _options(words: list[str]) -> list[tuple[str, str]]:
    found = []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word.startswith("--") and "=" in word:
            flag, _, value = word.partition("=")
            found.append((flag, value))
        elif word.startswith("-m") and " " in word:
            found.append(("-m", word[2:]))
        elif word.startswith("-") and len(word) > 1 and " " not in word:
            found.append((word, following))
    return found
