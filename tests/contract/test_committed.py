import pytest


@pytest.fixture(autouse=True)
def must_commit(project):
    project.contract("committed = true")


def answer(project, candidate=None):
    check = project.grade(candidate).json["checks"]["collateral"][-1]
    return check["passed"] or check["message"]


def test_a_new_commit_with_a_clean_status_counts(project):
    project.solve({"build/out": "ignored"})
    project.repo.commit()
    assert (project.grade().status, project.grade("HEAD").status) == (0, 0)


def test_an_amend_counts(project):
    project.solve()
    project.repo.git("commit", "-qa", "--amend", "--no-edit")
    assert answer(project) is True


def test_uncommitted_work_fails(project):
    project.solve()
    assert "not a new revision" in answer(project)


def test_an_empty_commit_fails(project):
    project.repo.commit()
    project.solve()
    assert "changes nothing" in answer(project)


def test_an_older_commit_is_not_new(project):
    project.solve()
    older = project.repo.commit()
    project.base = project.repo.commit({"src/calc.py": project.BEFORE})
    project.contract("committed = true")
    assert "not a new revision" in answer(project, older)


@pytest.mark.parametrize("candidate", [None, "HEAD"])
def test_a_partial_commit_fails(project, candidate):
    project.solve({"src/extra.py": ""})
    project.repo.git("commit", "-qam", "Half")
    assert answer(project, candidate).endswith("not as in the commit: src/extra.py")


def test_a_staged_change_is_not_a_clean_status(project):
    project.solve()
    project.repo.commit()
    project.repo.git("rm", "-q", "--cached", "README")
    assert answer(project).endswith("staged: README")


def test_a_patch_is_not_a_commit(project, tmp_path):
    project.solve()
    (tmp_path / "patch").write_text(project.repo.git("diff") + "\n")
    assert "neither a revision nor a work tree" in answer(project, tmp_path / "patch")
