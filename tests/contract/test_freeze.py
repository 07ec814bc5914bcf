import errno
import hashlib
import json
import os
import shutil

import pytest

from tieout.contract import BUNDLED_CASES, require_unchanged

DRIFTS = {
    "tests_after/test_water.py (changed)": lambda path: (path / "tests_after/test_water.py").write_text(""),
    "tests_after/conftest.py (added)": lambda path: (path / "tests_after/conftest.py").touch(),
    "before/__init__.py (removed)": lambda path: (path / "before/__init__.py").unlink(),
    "after/water.py (changed)": lambda path: (path / "after/water.py").chmod(0o755),
    "case.json (changed)": lambda path: (path / "case.json").write_text("{"),
    "case.json (removed)": lambda path: (path / "case.json").unlink(),
}


@pytest.mark.parametrize("whole_folder", [False, True])
@pytest.mark.parametrize("drift", DRIFTS)
def test_grading_refuses_after_any_drift_and_names_the_file(case, cli, drift, whole_folder):
    shutil.copytree(BUNDLED_CASES / "rename/bike-dock", case.cases / "rename/bike-dock")
    assert cli("contract", "freeze", case.cases if whole_folder else case.path).status == 0
    DRIFTS[drift](case.path)
    done = case.grade()
    assert (done.status, done.out) == (2, "")
    assert drift in done.err


def test_a_frozen_case_can_move_gather_caches_and_be_frozen_again(case, cli, tmp_path):
    assert not require_unchanged(case.path)
    cli("contract", "freeze", case.path)
    case.write({"before/__pycache__/water.pyc": ""})
    assert require_unchanged(shutil.copytree(case.cases, tmp_path / "moved"))
    case.set(notes="On purpose.")
    cli("contract", "freeze", case.cases)
    done = case.grade()
    lock = json.loads((case.path / "contract.lock").read_text())
    assert (done.status, done.json["frozen"], done.json["case_hash"]) == (0, True, lock["hash"])


def test_a_case_added_to_a_frozen_folder_is_drift(case, cli):
    cli("contract", "freeze", case.cases)
    shutil.copytree(BUNDLED_CASES / "rename/bike-dock", case.cases / "rename/bike-dock")
    assert "rename/bike-dock/case.json (added)" in case.grade().err


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"oracle_version": ', '"oracle_version": 9', "oracle version 9"),
        ('"version": ', '"version": 9', "upgrade tieout"),
        ('"file:', '"file:0', "was edited"),
        ("}", "", "is damaged"),
    ],
)
def test_a_lock_from_another_oracle_or_a_damaged_one_is_refused(case, cli, old, new, complaint):
    cli("contract", "freeze", case.path)
    lock = case.path / "contract.lock"
    lock.write_text(lock.read_text().replace(old, new))
    done = case.grade()
    assert (done.status, complaint in done.err) == (2, True)


@pytest.mark.parametrize(
    ("accident", "status"),
    [(OSError(errno.ENOSPC, "No space left on device"), 2), (KeyboardInterrupt(), 130)],
)
def test_a_full_disk_or_an_interrupt_leaves_the_freeze_whole(case, cli, monkeypatch, accident, status):
    def fail(_):
        raise accident

    cli("contract", "freeze", case.path)
    case.set(notes="Changed.")
    before = {path: path.read_bytes() for path in case.path.iterdir() if path.is_file()}
    monkeypatch.setattr(os, "fsync", fail)
    assert cli("contract", "freeze", case.path).status == status
    assert {path: path.read_bytes() for path in case.path.iterdir() if path.is_file()} == before


def test_refactoring_oracles_own_freeze_is_honoured(case):
    files = sorted((path.relative_to(case.cases).as_posix(), path) for path in case.cases.rglob("*"))
    parts = (
        f"{name}\0{path.read_text()}\0" for name, path in files if path.is_file() and path.suffix != ".pyc"
    )
    digest = hashlib.sha256("".join(parts).encode()).hexdigest()
    (case.cases.parent / "cases.sha256").write_text(f"{digest}  cases/\n")
    assert require_unchanged(case.path)
    case.set(notes="Changed.")
    done = case.grade()
    assert (done.status, "cases.sha256" in done.err) == (2, True)


def test_a_contracts_freeze_covers_its_files_and_a_branch_that_moves(project, cli):
    project.base = "main"
    project.contract(tables='[[validators]]\ncommand = "true"\nheld_out = "held"', files={"held/a": ""})
    cli("contract", "freeze", project.path)
    (project.path / "notes.txt").touch()
    assert project.grade().json["frozen"]
    project.repo.commit()
    assert "the revision in 'base' (changed)" in project.grade().err
    (project.path / "held/a").unlink()
    assert "held/a (removed)" in project.grade().err
