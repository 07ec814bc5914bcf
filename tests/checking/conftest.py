import pytest


@pytest.fixture
def check(cli, repo):
    """`tieout check --format json`, in `repo` unless another folder is given."""
    return lambda *args, at=None: cli("check", *args, "--repo", at or repo.path, "--format", "json")
