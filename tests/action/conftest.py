import shutil
import sys

import pytest

from tests.action.github import Server
from tests.hooks.shop import FILES, ORIGINAL
from tests.runner import ACTION, check_out, run_step


@pytest.fixture
def job(repo, tmp_path):
    """Commits go to the branch `feature`, which left `main`."""
    repo.commit(FILES | {"other.py": ORIGINAL.replace("withdraw", "transfer")})
    repo.git("switch", "-qc", "feature")
    repo.git("config", "uploadpack.allowFilter", "true")
    (tmp_path / "temp").mkdir()
    (tmp_path / "temp/tieout").symlink_to(sys.prefix)

    def run(ref, context, before=lambda: None, **options):
        shutil.rmtree(tmp_path / "workspace", ignore_errors=True)
        check_out(repo.path, ref, tmp_path / "workspace", **options)
        before()
        return run_step(ACTION["runs"]["steps"][-1], tmp_path / "workspace", tmp_path / "temp", context)

    return run


@pytest.fixture
def github(repo):
    with Server(repo) as server:
        yield server
