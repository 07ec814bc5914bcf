"""What the rest of a pipeline lets through."""

import re
from typing import Literal

View = Literal["all", "head", "failures", "count", "passes", "names", "opaque"]

_GREPS = ("grep", "egrep", "rg")
_FAILURE = re.compile(r"fail|---|err|✗|✖|×|panic|issue|problem|warn|not ok|\bTS\b|found", re.I)  # noqa: RUF001
_SUCCESS = re.compile(r"pass|\bok\b|✓|success", re.I)
_SUMMARY = re.compile(r"test|ran|result|summary|total|check|finish|built|compil", re.I)


def view(filters: list[list[str]]) -> View:
    """`all` and `head` keep any failure, `failures` little else, and `count` their number.

    `passes` keeps only lines of success, and `names` only the lines of some files.
    """
    seen: View = "all"
    for words in filters:
        program = words[0] if words else ""
        flags = "".join(word[1:] for word in words[1:] if re.fullmatch(r"-[a-zA-Z]+", word))
        pattern = " ".join(word for word in words[1:] if not re.fullmatch(r"--?\w[\w-]*|\d+", word))
        if program in ("tail", "tee", "cat", "sort", "uniq"):
            continue
        if program == "head":
            seen = "head" if seen == "all" else seen
        elif program in _GREPS and "c" in flags and "v" not in flags and _FAILURE.search(pattern):
            return "count"
        elif program not in _GREPS or set(flags) & set("cql"):
            return "opaque"
        elif "v" in flags:
            if re.search(r"fail|error", pattern, re.I):
                return "opaque"
            seen = "failures" if _SUCCESS.search(pattern) and seen == "all" else seen
        elif _FAILURE.search(pattern):
            seen = "failures" if seen in ("all", "head") else seen
        elif _SUCCESS.search(pattern):
            seen = "passes"
        else:
            seen = "opaque" if _SUMMARY.fullmatch(pattern.strip("^: ")) else "names"
    return seen
