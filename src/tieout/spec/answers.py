"""Read what an agent wrote to `TIEOUT_OUT`."""

from pathlib import Path

from msgspec import Struct

from tieout.review.answers import Invalid, answer, parse, read
from tieout.review.score import Remark
from tieout.spec.records import Option

__all__ = ["Invalid", "findings", "options", "read", "spec"]


class Options(Struct):
    options: list[Option]
    recommended: int = 1


def findings(text: str, tree: Path) -> list[Remark]:
    reports = answer(text, tree).findings
    return list(dict.fromkeys(Remark(each.path or "", each.line, each.message) for each in reports))


def options(text: str) -> Options:
    offered = parse(text, Options)
    if not 1 <= offered.recommended <= len(offered.options):
        raise Invalid("recommended no option that it offered")
    return offered


def spec(text: str) -> str:
    # An auditor's command that is started as the author answers in JSON, which must not replace a spec.
    if text.lstrip().startswith("{") or "\0" in text:
        raise Invalid("wrote something other than a spec to TIEOUT_OUT")
    return text.rstrip("\n") + "\n"
