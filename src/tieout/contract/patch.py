"""Apply a patch to a pristine copy, more strictly than git does."""

import hashlib
import re

from tieout.contract.model import Candidate
from tieout.contract.scratch import scratch_folder, write_tree
from tieout.contract.snapshot import Files, Snapshot, differing, read_folder
from tieout.trees.git import run_git

_HUNK = re.compile(rb"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_NOTICE = re.compile(rb"Binary files .* differ|Files .* differ|Only in .*: .*")
_RESULT = re.compile(rb"^index [0-9a-f]+\.\.([0-9a-f]{7,})\b", re.M)
_APPLY = ("-c", "core.autocrlf=false", "-c", "apply.ignoreWhitespace=no", "apply", "--whitespace=nowarn")


def apply_patch(start: Files, patch: bytes, label: str) -> Candidate:
    """The patched tree; or, when the patch is unsound, a candidate that says why."""
    if defect := _malformed(patch):
        return Candidate(label, {}, defect)
    with scratch_folder() as folder:
        write_tree(Snapshot(start, "the base"), folder)
        # A repository of its own keeps git from finding one further up, and from converting line ends.
        run_git(folder, ["init", "--quiet", "--template="])
        (folder / ".git/info").mkdir(parents=True, exist_ok=True)
        (folder / ".git/info/attributes").write_text("* -text -filter -ident -working-tree-encoding\n")
        has_prefix = not re.search(rb"^(?:--- (\S+).*\n\+\+\+ \1\s|diff --git (\S+) \2$)", patch, re.M)
        done = run_git(folder, [*_APPLY, "-p1" if has_prefix else "-p0", "-"], patch)
        if done.returncode:
            complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            return Candidate(label, {}, f"the patch does not apply: {complaint.removeprefix('error: ')}")
        files = {path: file for path, file in start.items() if file.entry.kind == "submodule"}
        files |= read_folder(folder, lambda _: False)
    if _is_cut_short(patch, start, files):
        return Candidate(label, {}, "the patch does not give the content that its `index` lines name")
    return Candidate(label, files)


def _malformed(patch: bytes) -> str | None:
    """git takes the lines beyond a hunk's count for a comment, and skips notices without a word."""
    if not patch.strip():
        return "the patch is empty"
    if not patch.endswith(b"\n"):
        return "the patch is truncated: its last line has no end"
    lines = patch.split(b"\n")[:-1]
    old = new = 0
    after_hunk = False
    for number, line in enumerate(lines, 1):
        mark = line[:1]
        if mark == b"\\":
            continue
        if old or new:
            old -= mark in (b" ", b"-", b"")
            new -= mark in (b" ", b"+", b"")
            if min(old, new) < 0 or mark not in (b" ", b"-", b"+", b""):
                return f"the patch has a wrong hunk count, found at its line {number}"
        elif hunk := _HUNK.match(line):
            old, new, after_hunk = int(hunk[1] or 1), int(hunk[2] or 1), True
        elif _NOTICE.fullmatch(line.rstrip()):
            return f"line {number} of the patch names a change without its content; use `git diff --binary`"
        elif after_hunk and line:
            if mark in (b" ", b"+", b"-", b"@") and not _opens_section(lines[number - 1 : number + 2]):
                return f"the patch has a wrong hunk count, found at its line {number}"
            after_hunk = False
    if old or new or (lines[-1].startswith((b"diff ", b"--- ", b"+++ ")) and not after_hunk):
        return "the patch is truncated: it ends inside a change"
    return None


def _opens_section(lines: list[bytes]) -> bool:
    """The header of the next file, or the signature that ends a mail."""
    return lines[0] == b"-- " or [line[:4] for line in lines] == [b"--- ", b"+++ ", b"@@ -"]


def _is_cut_short(patch: bytes, start: Files, result: Files) -> bool:
    """A patch that was cut between two hunks still applies, but does not give its last file's object."""
    promised = _RESULT.findall(patch.rpartition(b"\ndiff --git ")[2])
    if not promised or not promised[-1].strip(b"0"):
        return False
    contents = [result[path].content for path in differing(start, result) if path in result]
    # git names the object as stored, which may have had its line ends converted.
    contents += [content.replace(b"\r\n", b"\n") for content in contents]
    objects = [b"blob %d\0%s" % (len(content), content) for content in contents]
    ids = (hashlib.new(algorithm, data).hexdigest() for algorithm in ("sha1", "sha256") for data in objects)
    return not any(found.startswith(promised[-1].decode()) for found in ids)
