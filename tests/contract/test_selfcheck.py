import itertools
import re
import shutil
from types import SimpleNamespace


def verdicts(done):
    return {proof["name"]: proof["verdict"] for proof in done.json["cases"][0]["proofs"]}


def test_each_broken_promise_of_a_case_is_named(case, cli):
    mutants = case.path / "mutants"
    (mutants / "behavior_upper_tier_on_all_units").rename(mutants / "shape_fails_earlier")
    (mutants / "shape_parameter_misnamed").rename(mutants / "behavior_fails_later")
    case.set(allowed_files=[], shape=[{"kind": "name_present", "in_file": "water.py", "name": "units"}])
    done = cli("contract", "selfcheck", case.path, "--format", "json")
    assert done.status == 1
    assert verdicts(done) == dict.fromkeys(
        ("reference", "original", "behavior_fails_later", "shape_fails_earlier"), "fail"
    )


def test_made_wrong_versions_that_the_tests_let_through_are_listed(case, cli):
    shutil.rmtree(case.path / "mutants")
    tests = (case.path / "tests_after/test_water.py").read_text()
    case.write({"tests_after/test_water.py": tests.partition("def test_a_meter")[0]})
    done = cli("contract", "selfcheck", case.path, "--mutate")
    assert done.status == 1
    assert [line.strip() for line in done.out.splitlines() if "water.py:" in line] == [
        "water.py:5 let through: removed the check `current < previous`"
    ]


def test_mutating_says_how_far_it_is_even_without_a_terminal(case, cli, monkeypatch):
    seconds = itertools.count(step=10)
    monkeypatch.setattr("tieout.cli.console.time", SimpleNamespace(monotonic=lambda: next(seconds)))
    shutil.rmtree(case.path / "mutants")
    said = cli("contract", "selfcheck", case.path, "--mutate").err
    assert re.search(r"grading the reference.*\n.*mutant 1 of \d+, 0 survived; water.py:", said)


def test_a_contract_with_no_reference_is_not_proved(project, cli):
    project.contract()
    done = cli("contract", "selfcheck", project.path)
    assert (done.status, "there is no reference" in done.out) == (3, True)


def test_versions_can_be_patches_or_revisions_and_one_that_hangs_is_stopped(project, cli):
    project.solve()
    patch = project.repo.git("diff") + "\n"
    hangs = project.repo.commit({"src/calc.py": project.AFTER + "# hang\n"})
    tables = f"""
        [[validators]]
        command = "! grep -q hang src/calc.py || sleep 60"
        [[wrong]]
        candidate = "{hangs}"
        fails = "behavior"
        [[wrong]]
        candidate = "cut.patch"
        fails = "compiles"
    """
    files = {"good.patch": patch, "cut.patch": patch[:-9]}
    project.contract('reference = "good.patch"\ntimeout = 1\ncommitted = true', tables, files=files)
    done = cli("contract", "selfcheck", project.path, "--format", "json")
    assert verdicts(done) == {"reference": "pass", "original": "pass", hangs: "pass", "cut.patch": "fail"}
