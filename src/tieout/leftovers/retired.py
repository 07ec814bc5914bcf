"""Every remaining use of a symbol, import, route or string that was to be retired."""

import re
from collections.abc import Iterator, Sequence

from tieout.change.identity import Ids
from tieout.change.ranked import Ranked
from tieout.change.search import Search
from tieout.errors import TieoutError
from tieout.evidence import Finding
from tieout.filekinds import role_of
from tieout.leftovers.text import Text

_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[\s\S]")
_POLICY = re.compile(r"(^|/)tieout(-waivers)?\.toml$")


def pattern(text: str) -> re.Pattern[bytes]:
    """`fetchUser` also finds `fetch_user`, `FETCH_USER` and `fetch-user`, and not `prefetchUsers`."""
    if not (text := text.strip()):
        raise TieoutError("a text to retire is empty; give a symbol, import, route or string")
    inner = re.sub(r"(?<=[A-Za-z0-9])[_-](?=[A-Za-z0-9])", "\0", text)
    body, joinable = "", False
    for piece in _PIECE.findall(inner):
        if piece != "\0":
            is_word = piece.isascii() and piece.isalnum()
            body += ("[_-]?" if is_word and joinable else "") + (
                "[ _-]?" if piece == " " else re.escape(piece)
            )
            joinable = is_word
    left, right = (r"\w" if edge.isalnum() or edge == "_" else "" for edge in (text[0], text[-1]))
    whole = (rf"(?<![{left}$])" if left else "") + body + (rf"(?![{right}$])" if right else "")
    return re.compile(whole.encode("utf-8", "surrogateescape"), re.IGNORECASE)


def find(search: Search, retire: Sequence[str]) -> Iterator[Ranked]:
    patterns, ids = {name: pattern(name) for name in retire}, Ids()

    def wanted(path: str) -> bool:
        return role_of(path) not in ("vendored", "generated") and not _POLICY.search(path)

    for path, data in search.read(wanted) if patterns else ():
        text = Text(path, data)
        for name, compiled in patterns.items():
            uses: dict[int, tuple[bool, int]] = {}
            for match in compiled.finditer(text.source):
                line = text.source.rfind(b"\n", 0, match.start())
                if not _is_setting(text, match.start()) and not uses.get(line, (False,))[0]:
                    uses[line] = text.kind_at(match.start()) != "comment", match.start()
            for is_code, offset in uses.values():
                span, source = text.locate(offset)
                finding = Finding(
                    id=ids("retire", name, path, " ".join(source.split())),
                    rule="leftover-retired" if is_code else "leftover-mention",
                    severity="error" if is_code else "note",
                    message=f"`{name}` is retired, and still {'used' if is_code else 'mentioned'} in {path}",
                    after=span,
                    advice="Move this use to the new code." if is_code else "Bring the text up to date.",
                    after_source=source,
                )
                yield Ranked(0.8 if is_code else 0.1, finding)


def _is_setting(text: Text, offset: int) -> bool:
    """The `retire` list in pyproject.toml is no use of what it names."""
    if not text.path.endswith("pyproject.toml"):
        return False
    return text.source.startswith(b"[tool.tieout", text.source.rfind(b"\n[", 0, offset) + 1)
