import pytest

from tests.released.project import unpack


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The current folder holds all that version 0.1 stored."""
    (folder := tmp_path / "project").mkdir()
    unpack(folder)
    monkeypatch.chdir(folder)
    return folder
