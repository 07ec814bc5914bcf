import subprocess

import pytest

from tieout.contract.patch import apply_patch
from tieout.contract.snapshot import read_tree
from tieout.trees import Repository, Revision

LONG = "".join(f"line {number}\n" for number in range(30))


class Change:
    def __init__(self, repo):
        self.repo = repo
        self.base = repo.commit(
            {"z": LONG, "gone": "x\n", "moved": LONG * 2, "image": b"\0a", "dos": b"a\r\n"}
        )
        repo.write({"z": f"first\n{LONG}-- last", "gone": None, "moved": None, "new/place": LONG * 2})
        repo.write({"image": b"\0b", "dos": b"b\r\n", "empty": ""})
        (repo.path / "dos").chmod(0o755)
        (repo.path / "link").symlink_to("nowhere")
        self.head = repo.commit()

    def files(self, commit):
        return read_tree(Revision(Repository(self.repo.path), commit))

    def git(self, *args):
        return subprocess.check_output(["git", *args], cwd=self.repo.path)

    def apply(self, patch):
        return apply_patch(self.files(self.base), patch, "patch")


@pytest.fixture
def change(repo):
    return Change(repo)


@pytest.mark.parametrize(
    "command", ["diff --binary HEAD~", "diff --binary --no-prefix HEAD~", "format-patch -1 --stdout"]
)
def test_a_sound_patch_gives_exactly_the_new_tree(change, command):
    applied = change.apply(change.git(*command.split()))
    assert (applied.defect, applied.files) == (None, change.files(change.head))


def test_a_patch_cut_at_any_line_or_byte_fails(change):
    patch = change.git("diff", "HEAD~", "--", "z")
    cuts = {index + 1 for index, byte in enumerate(patch[:-1]) if byte == ord("\n")} | {0, 50, len(patch) - 1}
    assert [cut for cut in sorted(cuts) if not change.apply(patch[:cut]).defect] == []


@pytest.mark.parametrize("counts", ["-1 +1", "-1 +1,3", "-1,2 +1,2"])
def test_a_wrong_hunk_count_fails(change, counts):
    patch = "--- a/gone\n+++ b/gone\n@@ {} @@\n-x\n+y\n+z\n"
    assert change.apply(patch.format("-1 +1,2").encode()).files["gone"].content == b"y\nz\n"
    assert change.apply(patch.format(counts).encode()).defect


def test_a_bare_binary_notice_fails(change):
    text = change.git("diff", "HEAD~", "--", "z")
    for patch in (change.git("diff", "HEAD~"), text + b"Binary files a/image and b/image differ\n"):
        assert "without its content" in change.apply(patch).defect


def test_a_patch_cannot_write_outside_its_copy(change):
    assert change.apply(b"--- /dev/null\n+++ b/../escaped\n@@ -0,0 +1 @@\n+x\n").defect


def test_a_patch_is_graded_on_a_pristine_copy_and_a_broken_one_fails(case, tmp_path):
    patch = subprocess.run(
        ["diff", "-ru", "before", "after"], cwd=case.path, capture_output=True, check=False
    )
    (tmp_path / "good.patch").write_bytes(patch.stdout)
    (tmp_path / "cut.patch").write_bytes(patch.stdout[:-30])
    assert case.grade(candidate=tmp_path / "good.patch").status == 0
    cut = case.grade(candidate=tmp_path / "cut.patch")
    assert (cut.status, cut.json["failure_class"]) == (1, "compiles")
