"""What `tieout review` prints before anything is read: the parts, and the prompts of a packet."""

from collections.abc import Sequence
from pathlib import Path

from tieout.checking.reading import Reading
from tieout.reports.document import dumps
from tieout.reports.terminal import count, plain


def as_json(reading: Reading, prompts: Sequence[Path] | None) -> str:
    listed = {} if prompts is None else {"prompts": [str(each) for each in prompts]}
    return dumps({"parts": reading.parts, "not_shown": reading.not_shown, **listed})


def as_text(reading: Reading, prompts: Sequence[Path] | None) -> str:
    if not reading.parts:
        return "No reader is needed: nothing is open and nothing is new.\n"
    if prompts is not None:
        lines = [plain(str(each)) for each in prompts]
        lines.append(
            "Give each of these prompts to a fresh reader of its own, who sees no other."
            if prompts
            else "Every part has an answer that still holds."
        )
        return "\n".join([*lines, "Then run the same command with --answers in place of --packet.", ""])
    lines = []
    for part in reading.parts:
        sizes = (
            count(part.bytes, "byte"),
            count(len(part.paths), "file"),
            count(len(part.items), "open item"),
        )
        lines += [f"part {part.number}: {', '.join(sizes)}", *(f"  {plain(path)}" for path in part.paths)]
    lines += [f"not shown: {plain(path)} ({kind})" for path, kind in reading.not_shown.items()]
    total = count(sum(part.bytes for part in reading.parts), "byte")
    calls = f"at most {count(len(reading.parts) + 1, 'call')}, one of which tests the reader"
    return "\n".join([*lines, f"{count(len(reading.parts), 'part')}, {total}; {calls}.", ""])
