import pytest

from tieout.contract.scratch import scratch_folder, write_tree
from tieout.errors import TieoutError
from tieout.trees import Folder, Memory, Repository, Revision


def test_a_written_revision_equals_it_in_kind_mode_target_and_content(repo):
    repo.write({"bin/run": "#!/bin/sh\n", "data": b"\0\xff"})
    (repo.path / "bin/run").chmod(0o755)
    (repo.path / "dangling").symlink_to("./nowhere")
    revision = Revision(Repository(repo.path), repo.commit())
    with scratch_folder() as folder:
        write_tree(revision, folder)
        assert Folder(folder).changes_from(revision) == {}
        assert len(Folder(folder).entries()) == 3
    assert not folder.exists()


@pytest.mark.parametrize("path", ["../out", "/out", "a/../../out", ".git/config", "link/out"])
def test_nothing_is_written_outside_the_folder(tmp_path, path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/link").symlink_to(tmp_path)
    with pytest.raises(TieoutError, match="remove it"):
        write_tree(Memory({path: b""}), tmp_path / "in")
    assert not (tmp_path / "out").exists()
