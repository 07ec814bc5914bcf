import subprocess

import pytest

from tieout.change import recent
from tieout.change.inventory import Inventory
from tieout.change.recent import Recent
from tieout.trees import Folder, Repository, Revision, WorkTree

FIRST = """\
def total(cart):
    prices = [item.price for item in cart]
    return sum(prices) / len(prices)


def refund(order):
    require_admin(order.user)
    order.cancel()


def reopen(order):
    order.lock()
    order.reopen()
"""
GUARD = "    if not prices:\n        return 0\n"
GUARDED = FIRST.replace("    return sum", GUARD + "    return sum")
ROUNDED = FIRST.replace("sum(prices) / len(prices)", "round(sum(prices) / len(prices), 2)")
MORE = "\n\ndef ship(order):\n    order.send()\n"


def lines(path, base="HEAD"):
    repository = Repository(path)
    return Recent(Inventory(Revision(repository, repository.commit(base)), WorkTree(repository))).lines


@pytest.mark.parametrize(
    ("fixed", "changed", "expected"),
    [
        (GUARDED, FIRST + MORE, {3: True, 4: True}),
        (ROUNDED, FIRST + MORE, {3: True}),
        (ROUNDED, FIRST.replace("sum(prices) / len(prices)", "mean(prices)"), {3: False}),
        (GUARDED, GUARDED.replace(GUARD, "    assert prices\n"), {3: False, 4: False}),
        (FIRST.replace("lock()\n", "lock()\n    require_admin(order.user)\n"), FIRST, {13: True}),
        (GUARDED.replace("\n", "\r\n"), FIRST, {3: True, 4: True}),
        (GUARDED, GUARDED.replace("not prices", "not cart"), None),
        (GUARDED, GUARDED.replace("    ", "\t"), None),
        (FIRST.replace("    return sum", "    # The mean.\n    return sum"), FIRST, None),
        (FIRST.replace("(order.user)", "(\n        order.user,\n    )"), FIRST, None),
    ],
    ids=[
        "an addition is taken out",
        "a replaced line is back",
        "a third version",
        "something else in its place",
        "a line that stands elsewhere too",
        "line ends differ",
        "part of it stays",
        "indented anew",
        "only a comment",
        "only layout",
    ],
)
def test_the_lines_of_a_commit_whose_additions_are_all_removed(repo, fixed, changed, expected):
    repo.commit({"cart.py": FIRST})
    repo.commit({"cart.py": fixed})
    repo.write({"cart.py": changed})
    assert lines(repo.path) == ({"cart.py": expected} if expected else {})


def test_lines_that_move_to_another_file_are_not_removed(repo):
    repo.commit({"cart.py": FIRST})
    repo.commit({"cart.py": GUARDED})
    repo.write({"cart.py": None, "basket.py": GUARDED})
    assert lines(repo.path) == {}
    repo.write({"basket.py": FIRST})
    assert lines(repo.path).keys() == {"cart.py"}


@pytest.mark.parametrize(("date", "is_found"), [("2020-01-30", True), ("2020-02-02", False)])
def test_the_thirty_days_end_at_the_date_of_the_base(repo, monkeypatch, date, is_found):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T12:00:00Z")
    repo.commit({"cart.py": FIRST})
    repo.commit({"cart.py": GUARDED})
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{date}T12:00:00Z")
    repo.commit({"cart.py": GUARDED + MORE})
    repo.write({"cart.py": FIRST + MORE})
    assert bool(lines(repo.path)) is is_found


def test_absent_history_is_no_error(repo, tmp_path):
    repo.commit({"cart.py": FIRST})
    repo.commit({"cart.py": GUARDED})
    repo.git("config", "uploadpack.allowFilter", "true")
    for name, option in (("shallow", "--depth=1"), ("partial", "--filter=blob:none")):
        repo.git("clone", "-q", option, repo.path.as_uri(), tmp_path / name)
        (tmp_path / name / "cart.py").write_text(FIRST)
        assert lines(tmp_path / name) == {}
    assert Recent(Inventory(Folder(repo.path, [".git"]), Folder(tmp_path / "shallow", [".git"]))).lines == {}


def test_more_commits_and_files_take_no_more_git_calls(repo, monkeypatch):
    def calls(names):
        repo.commit(dict.fromkeys(names, FIRST))
        for name in names:
            repo.commit({name: GUARDED})
        repo.write(dict.fromkeys(names, FIRST))
        repository = Repository(repo.path)
        found = Recent(Inventory(Revision(repository, repository.commit("HEAD")), WorkTree(repository)))
        made, run = [], subprocess.run
        with monkeypatch.context() as patch:
            patch.setattr(
                subprocess, "run", lambda *args, **kwargs: made.append(args) or run(*args, **kwargs)
            )
            assert found.lines.keys() == set(names)
        return len(made)

    assert calls([":(a) *.py"]) == calls([f"cart{n}.py" for n in range(30)])


def test_the_newest_commits_are_read_first_when_the_budget_ends(repo, monkeypatch):
    repo.commit({"a.py": FIRST, "b.py": FIRST + MORE})
    repo.commit({"a.py": GUARDED})
    repo.commit({"b.py": GUARDED + MORE})
    repo.write({"a.py": FIRST, "b.py": FIRST + MORE})
    monkeypatch.setattr(recent, "MOST_BYTES", 20_000)
    assert lines(repo.path).keys() == {"b.py"}
