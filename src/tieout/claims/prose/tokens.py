"""A sentence as words, with the many ways of saying one thing brought to one."""

import re

_TOKEN = re.compile(
    r"`[^`]+`|\d+(?:,\d{3})*(?:/\d+)?(?![\w.-]\w|[\w%])|[\w@~](?:[\w'.@#-]*\w)?|[✅✓✔☑❌(),;:—→/+&=|-]"
)
# The first pattern that matches wins, so code spans come first and stay as they are.
_REWRITES = {
    r"`[^`]*`": "{}",
    r""""[^"]*"|“[^“”]*”|(?<!\w)'[^']* [^']*'(?!\w)|~~.*?~~""": "quotation",
    r"\N{EN DASH}|(?<= )-+>?(?= )": " — ",
    (
        r"\b(?:(?:npm|pnpm|yarn|bun)(?: run)?|npx|make|just|ng|mvn|dotnet|gradlew?|python3? -m|uv run) "
        r"(?:test|lint|build|typecheck|tsc|pytest|unittest|jest|vitest|eslint)[\w:]*"
        r"(?: (?:-[\w=,./-]*|\S*\w[./]\w\S*))+"
    ): "`{}`",
    r"\b(?:test|lint|build):[\w:-]*\w": "`{}`",
    (
        r"\b(?:go (?:test|vet|build)|tsc|pytest|mypy|ruff check|cargo \w+|eslint)(?: (?:-[\w=-]+"
        r"|\S*\./\S*|\w+/[\w./:]*\w))+"
    ): "`{}`",
    r"\btype[- ]checks\b": "typechecks",
    r"\btype[- ]check(?:ing|er)?\b": "typecheck",
    r"(?<=\d) (?:/|of|out of) (?=\d)": "/",
    r"\blint-clean\b": "lint clean",
    r"\bi can confirm\b": "confirmed",
    r"\bno (?:failing|failed|broken) tests\b": "no test failures",
    r"(?<=\d )passing tests\b": "tests passing",
    r"\b(?:ran|runs?|completed|finished) with(?:out| no| zero) (?:any )?(?:failures|errors|issues)": "passed",
    r"\b(?:is|are) happy\b|(?<=build )works\b": "passes",
    r"\b(?:python|node|phase|step|task|bug|issue|part|round|stage|tier|version|pr) #?\d+\b": "that one",
}
# An empty group after each tells which matched, and unlike one around it costs nothing where none does.
_ANY_REWRITE = re.compile(f"(?<![a-z])(?:{'|'.join(f'(?:{pattern})()' for pattern in _REWRITES)})", re.I)
_REPLACEMENTS = list(_REWRITES.values())


def words_of(text: str) -> list[str]:
    """Lower case, but for code spans, each of which is one word."""
    text = _ANY_REWRITE.sub(lambda found: _REPLACEMENTS[(found.lastindex or 1) - 1].format(found[0]), text)
    if "`" not in text:
        return _TOKEN.findall(text.lower())
    return [word if word[0] == "`" else word.lower() for word in _TOKEN.findall(text)]
