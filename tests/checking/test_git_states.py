"""No state of a checkout lets a lost guard pass, or makes up a change."""

import os
import re
import subprocess

import pytest

from tests.checking.shop import LOST, WHOLE, alarms, dropped
from tests.conftest import Repo


def unread(outcome):
    return {each["path"]: each["reason"] for each in outcome.json["unread"]}


def follow(advice, folder):
    """Run the git command that a message gives."""
    subprocess.run(re.search("`(git .*?)`", advice)[1].split(), cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize("options", [(), ("--sparse-index",), ("--no-cone",)])
@pytest.mark.parametrize(("new", "expected"), [(LOST, dropped("core/bank.py")), ("\n" + WHOLE, [])])
def test_a_sparse_checkout_reads_what_is_not_on_disk(repo, check, options, new, expected):
    repo.commit({"core/bank.py": WHOLE, "web/a.py": "A = 1\n"})
    repo.git("switch", "-qc", "work")
    repo.commit({"core/bank.py": new})
    whole = check("--all").json
    repo.git("sparse-checkout", "set", *options, "web")
    assert not (repo.path / "core").exists()
    assert (alarms(check()), check("--all").json) == (expected, whole)


@pytest.mark.parametrize("branch", ["main", "production"])
@pytest.mark.parametrize("stray", [{}, {"notes.txt": "later"}])
def test_with_no_remote_the_last_commit_is_the_change(repo, check, branch, stray):
    repo.git("switch", "-qc", branch)
    repo.commit({"bank.py": WHOLE})
    repo.commit({"bank.py": LOST})
    repo.write(stray)
    assert alarms(check()) == dropped()


def test_with_no_remote_earlier_commits_do_not_pass_unseen(repo, check):
    for files in ({"bank.py": WHOLE}, {"bank.py": LOST}, {"README": "bank\n"}):
        repo.commit(files)
    outcome = check()
    assert outcome.status == 3
    assert "name the base" in unread(outcome)["."]
    repo.write({"README": "a bank\n"})
    assert "its commits are not checked" in check().json["base"]


@pytest.mark.parametrize(("remote", "there"), [("origin", "main"), ("github", "main"), ("origin", "live")])
def test_unpushed_commits_belong_to_the_change_whatever_the_remote_is_called(
    repo, check, tmp_path, remote, there
):
    repo.commit({"bank.py": WHOLE})
    repo.git("init", "-q", "--bare", tmp_path / "remote.git")
    repo.git("remote", "add", remote, tmp_path / "remote.git")
    repo.git("push", "-qu", remote, f"main:{there}")
    assert check().status == 0
    repo.commit({"bank.py": LOST})
    repo.commit({"README": "bank\n"})
    assert alarms(check()) == dropped()


def conflict(repo, guarded, other):
    """`guarded` adds the guard, `other` edits the next line and has begun to merge `guarded`."""
    repo.commit({"bank.py": LOST})
    repo.git("branch", "work")
    repo.git("switch", "-q", guarded)
    repo.commit({"bank.py": WHOLE})
    repo.git("switch", "-q", other)
    repo.commit({"bank.py": LOST.replace("    account.debit", "    log(amount)\n    account.debit")})
    with pytest.raises(subprocess.CalledProcessError):
        repo.git("merge", guarded)


@pytest.mark.parametrize("staged", [False, True])
def test_a_merge_resolved_with_ours_answers_for_the_default_branchs_guard(repo, check, staged):
    conflict(repo, "main", "work")
    repo.git("checkout", "--ours", "bank.py")
    if staged:
        repo.git("add", "bank.py")
    outcome = check()
    assert (alarms(outcome), unread(outcome)) == (dropped(), {})


def test_a_merge_that_leaves_out_another_branchs_lines_does_not_pass(repo, check):
    conflict(repo, "work", "main")
    repo.git("checkout", "--ours", "bank.py")
    outcome = check()
    assert outcome.status == 3
    side = re.search(r"leaves out 2 lines .* `tieout check (\w+)`", unread(outcome)["bank.py"])[1]
    assert alarms(check(side)) == dropped()
    repo.write({"bank.py": WHOLE.replace("    account.debit", "    log(amount)\n    account.debit")})
    assert check().status == 0


def test_a_dirty_submodule_is_named(repo, check, tmp_path):
    library = Repo(tmp_path / "library")
    library.commit({"bank.py": WHOLE})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    repo.commit()
    repo.write({"lib/build.log": "untracked"})
    os.utime(repo.path / "lib/bank.py", (1, 1))
    assert check().status == 0
    repo.write({"lib/bank.py": LOST})
    assert (check().status, "has uncommitted changes" in unread(check())["lib"]) == (3, True)
    repo.git("-C", "lib", "commit", "-qam", "Simplify")
    staged = re.search(r"another commit.*`tieout check (\w+)`", unread(check())["lib"])[1]
    assert alarms(check(staged, at=repo.path / "lib")) == dropped()


@pytest.fixture
def clone(repo, tmp_path):
    def make(*options, base=None):
        repo.commit({"core/bank.py": WHOLE, "core/tax.py": "RATE = 1\n", "logo.png": b"\0a"} | (base or {}))
        repo.git("switch", "-qc", "work")
        repo.commit({"core/bank.py": LOST, "logo.png": b"\0b"} | dict.fromkeys(base or {}))
        repo.git("config", "uploadpack.allowFilter", "true")
        repo.git("clone", "-q", *options, repo.path.as_uri(), tmp_path / "clone")
        return tmp_path / "clone"

    return make


@pytest.mark.parametrize("options", [(), ("--sparse",)])
@pytest.mark.parametrize("head", [(), ("HEAD",)])
def test_a_partial_clone_names_the_blob_and_the_command_that_fetches_it(clone, repo, check, options, head):
    folder = clone("--filter=blob:none", *options)
    outcome = check("origin/main", *head, at=folder)
    ((path, reason),) = unread(outcome).items()
    assert (outcome.status, path) == (3, "core/bank.py")
    assert repo.git("rev-parse", "main:core/bank.py")[:12] in reason
    follow(reason, folder)
    outcome = check("origin/main", *head, at=folder)
    assert (alarms(outcome), unread(outcome)) == (dropped("core/bank.py"), {})
    assert ("less 1 of its files" in outcome.out) == bool(options)


def test_a_config_that_was_not_fetched_is_not_taken_for_none(clone, check):
    folder = clone("--filter=blob:none", base={"tieout.toml": 'exclude = ["core/"]\n'})
    follow(unread(check("origin/main", at=folder))["tieout.toml"], folder)
    assert check("origin/main", at=folder).status == 0


def test_a_clone_without_trees_is_refused_with_the_remedy(clone, check):
    folder = clone("--filter=tree:0")
    outcome = check("origin/main", at=folder)
    assert outcome.status == 2
    follow(outcome.err, folder)
    assert alarms(check("origin/main", at=folder)) == dropped("core/bank.py")


@pytest.fixture(params=["sed s/account.balance/BALANCE/", "sed 's/<= 0/<= 1/'"])
def filtered(repo, request):
    repo.git("config", "filter.mine.clean", request.param)
    repo.commit({".gitattributes": "*.py filter=mine\n", "bank.py": WHOLE})
    repo.git("switch", "-qc", "work")
    return repo


def test_a_clean_filter_makes_up_no_change(filtered, check):
    assert (check().status, check().json["findings"]) == (0, [])
    filtered.commit({"bank.py": "import os\n" + WHOLE})
    assert (check().status, check().json["findings"]) == (0, [])
    filtered.commit({"bank.py": LOST})
    assert alarms(check()) == dropped()


def test_a_filtered_file_that_was_written_since_is_unread_until_it_is_staged(filtered, check):
    os.utime(filtered.path / "bank.py", (1, 1))
    outcome = check()
    assert (outcome.status, outcome.json["findings"]) == (3, [])
    assert "git add" in unread(outcome)["bank.py"]
    filtered.git("add", "bank.py")
    assert check().status == 0


def test_another_users_repository_is_refused_with_the_remedy(repo, check, monkeypatch):
    repo.commit({"bank.py": WHOLE})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "safe.directory" in check().err
