"""A PowerShell command as the POSIX command that does the same, as far as claims need it."""

import re
import shlex

_TOKEN = re.compile(
    r"""@(?P<mark>['"])\r?\n(?P<here>.*?)(?:\r?\n(?P=mark)@|\Z)
    | '(?P<single>(?:[^']|'')*+)'?
    | "(?P<double>(?:[^"`]|`.|"")*+)"?
    | (?P<continued>`\r?\n)
    | (?P<code>[^'"`@]+|.)""",
    re.X | re.S,
)
_ESCAPE = re.compile(r'`(.)|"(")', re.S)
_CMDLETS = {
    "set-location": "cd",
    "push-location": "cd",
    "get-content": "cat",
    "get-childitem": "ls",
    "write-host": "echo",
    "write-output": "echo",
    "select-string": "grep",
    "findstr": "grep",
    "tee-object": "tee",
    "out-string": "cat",
    "out-host": "cat",
    "move-item": "mv",
    "rename-item": "mv",
    "copy-item": "cp",
    "remove-item": "rm",
    "set-content": "tee",
    "out-file": "tee",
    "add-content": "tee -a",
}
# In order. Each applies outside strings only.
_REWRITES = (
    (r"\\", "/"),
    (r"\bselect(?:-object)? +-last +", "tail -"),
    (r"\bselect(?:-object)? +-first +", "head -"),
    (r"\| *out-null\b", ">/dev/null"),
    (r"\$null\b", "/dev/null"),
    (r"\*>", "&>"),
    (r"\$lastexitcode\b", "$?"),
    (r"\bif *\( *(?:\$\?|\$\? -eq 0) *\) *\{", "&& {"),
    (r"\bif *\( *(?:-not \$\?|\$\? -ne 0) *\) *\{", "|| {"),
    (r"[;\n]\s*(&&|\|\|)", r" \1"),
    (r" *\}", "; }"),
    (r"\$(?:env:)?(\w+) *= *", r"\1="),
    (r"(?:^|(?<=[;\n])|(?<=&&)) *&(?= )", ""),  # The call operator.
    (r" -(?:path|literalpath|filepath|destination|newname|pattern|value|encoding \w+)(?= )", ""),
)
_CMDLET = re.compile(rf"(?i)\b(?:{'|'.join(_CMDLETS)})\b")


def as_posix(command: str) -> str:
    strings: list[str] = []
    code = []
    for token in _TOKEN.finditer(command.replace("\0", "")):
        if token["code"] or token["continued"]:
            code.append(token["code"] or " ")
        else:
            strings.append(shlex.quote(_string(token)))
            code.append("\0")
    text = _CMDLET.sub(lambda found: _CMDLETS[found[0].lower()], re.sub(r"[ \t]+", " ", "".join(code)))
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.I)
    # A string that stands alone is printed: `"exit: $LASTEXITCODE"`, or `@'...'@ | Set-Content a.py`.
    text = re.sub(r"(?:^|(?<=[;\n])) ?\0(?= ?(?:[|;\n>]|$))", " echo \0", text)
    return "".join(part + string for part, string in zip(text.split("\0"), [*strings, ""], strict=True))


def _string(token: re.Match[str]) -> str:
    if token["double"] is not None:
        text = _ESCAPE.sub(lambda found: "\n" if found[1] == "n" else found[1] or found[2], token["double"])
        text = re.sub(r"(?i)\$lastexitcode\b", "$?", text)
    else:
        text = token["here"] if token["mark"] else token["single"].replace("''", "'")
    return text.replace("\\", "/") if re.match(r"(?:[A-Za-z]:|\.{1,2})\\", text) else text
