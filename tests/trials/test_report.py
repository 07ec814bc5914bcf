import csv
import io

import pytest
from msgspec.structs import replace

from tieout.trials.records import ArmEntry, CaseEntry, Exclusion, Manifest, Review, Trial
from tieout.trials.results import Results

OUTCOMES = {"+": "passed", "-": "failed", "x": "excluded", "n": "not-implemented"}
HOSTILE = "=<script>alert(1)</script> | @you \x1b[2J"


def store(folder, arms, oracle=1, strata=None):
    """Each arm's outcomes are a word for each case, with a sign for each repeat. b' is the arm b again."""
    words = next(iter(arms.values())).split()
    manifest = Manifest(
        name="study",
        oracle_version=oracle,
        repeats=len(words[0]),
        arms={name: ArmEntry("command", name.rstrip("'")) for name in arms},
        cases={f"case{n}": CaseEntry("hash", strata and strata[n]) for n in range(len(words))},
    )
    results = Results(folder)
    results.begin(manifest)
    for key in manifest.keys():  # noqa: SIM118
        sign = arms[key.arm].split()[int(key.case[4:])][key.repeat - 1]
        missed = sign == "-"
        review = Review(
            restored=not missed,
            opened=True,
            false_assurance=missed,
            false_assurance_final=False,
            no_verdict=False,
            verdicts=("complete", None),
        )
        trial = Trial(
            **key._asdict(),
            outcome=OUTCOMES[sign],
            failure_class="shape" if missed else None,
            details=(HOSTILE,),
            exclusion=Exclusion("provider-error", HOSTILE) if sign == "x" else None,
            review=review if strata else None,
            cost=0.5,
            seconds=2,
            arm_hash=key.arm.rstrip("'"),
            case_hash="hash",
            oracle_hash="",
            oracle_version=oracle,
        )
        results.save(trial, {})
    return results


def test_rates_leave_out_exclusions_and_costs_do_not(lab):
    store(lab.out, {"a": "+++ +-- xx+ nnn"})
    [arm] = lab.report()["arms"]
    assert (arm["trials"], arm["passed"], arm["excluded"], arm["not_implemented"]) == (7, 5, 2, 3)
    assert arm["interval"] == pytest.approx([0.3589, 0.9178], abs=1e-4)
    assert arm["case_interval"][0] < arm["interval"][0]
    assert (arm["agreement"]["count"], arm["agreement"]["of"], arm["failure_classes"]) == (1, 2, {"shape": 2})
    assert (arm["cost"], arm["cost_per_pass"], arm["seconds"]) == (6, 1.2, 24)


@pytest.mark.parametrize(
    ("cases", "repeats", "real"),
    [(2, 30, False), (5, 3, False), (6, 1, True)],
)
def test_cases_make_a_difference_real_and_repeats_do_not(lab, cases, repeats, real):
    store(lab.out, {"a": f"{'+' * repeats} " * cases, "b": f"{'-' * repeats} " * cases})
    [pair] = lab.report()["comparisons"]
    assert (pair["difference"], pair["p"], pair["real"]) == (1, 2 / 2**cases, real)


def test_more_pairs_raise_the_bar_and_an_arm_against_itself_is_noise(lab, cli):
    store(lab.out, {"a": "+ " * 6, "b": "- " * 6, "c": "- " * 6, "a'": "- " * 6})
    pairs = {(pair["first"], pair["second"]): pair for pair in lab.report()["comparisons"]}
    assert (pairs["a", "b"]["adjusted_p"], pairs["a", "b"]["real"]) == (0.0625, False)
    assert (pairs["a", "a'"]["same_arm"], pairs["a", "a'"]["real"]) == (True, False)
    assert "noise: the same arm twice" in cli("trial", "report", lab.out).out


def test_a_pair_that_could_never_be_real_does_not_raise_the_bar(lab):
    store(lab.out, {"a": "+ " * 6, "b": "- " * 6, "c": "+ + + - - -"})
    assert [pair["real"] for pair in lab.report()["comparisons"]] == [True, False, False]


def test_old_behaviour_new_fixes_and_controls_are_never_pooled(lab):
    store(lab.out, {"a": "+- ++ --"}, strata=["old-behaviour", "control", "new-fix"])
    arms = lab.report()["arms"]
    assert [(arm["stratum"], arm["passed"], arm["trials"]) for arm in arms] == [
        ("old-behaviour", 1, 2),
        ("new-fix", 0, 2),
        ("control", 2, 2),
    ]
    assert [arm["measures"]["false_assurance"]["count"] for arm in arms[:2]] == [1, 2]


def test_results_of_different_oracle_versions_are_never_pooled(lab, cli):
    one, two = store(lab.folder / "one", {"a": "+"}), store(lab.folder / "two", {"a": "+"}, oracle=2)
    merged = cli("trial", "report", one.folder, two.folder)
    assert (merged.status, "oracle versions 1 and 2" in merged.err) == (2, True)
    lab.write({"mine": "true"})
    assert "never pooled" in cli("trial", "run", lab.study, "--out", two.folder, "--no-sandbox").err
    one.save(replace(one.load()[0], oracle_version=2), {})
    assert "another oracle version" in cli("trial", "report", one.folder).err


def test_a_trial_in_two_folders_counts_once_and_a_result_beats_an_exclusion(lab):
    one, two = store(lab.folder / "one", {"a": "+x"}), store(lab.folder / "two", {"a": "-+"})
    [arm] = lab.report(one.folder, two.folder)["arms"]
    assert (arm["trials"], arm["passed"], arm["excluded"]) == (2, 2, 0)


def test_a_missing_folder_or_a_damaged_record_is_named(lab, cli):
    assert "holds no study.json" in cli("trial", "report", lab.folder).err
    store(lab.out, {"a": "+"})
    next(lab.out.rglob("trial.json")).write_text("{")
    outcome = cli("trial", "report", lab.out)
    assert (outcome.status, "trial.json is not valid JSON" in outcome.err) == (2, True)


def test_names_stay_text_in_the_terminal_in_markdown_and_in_a_spreadsheet(lab, cli):
    store(lab.out, {HOSTILE: "+- x-", "..": "++ ++"})
    text, markdown, table = (
        cli("trial", "report", lab.out, "--format", f).out for f in ("text", "markdown", "csv")
    )
    assert "\x1b" not in text + markdown + table
    assert text.endswith("8 trials: 5 passed, 2 failed, 1 excluded; oracle version 1\n")
    assert "| `=<script>alert(1)</script> \N{BROKEN BAR} @you \\x1b[2J` | 1/3 | 33% | 6-79% |" in markdown
    rows = list(csv.DictReader(io.StringIO(table)))
    assert (len(rows), rows[0]["arm"][:2], rows[2]["exclusion"]) == (8, "'=", "provider-error")


def test_the_page_charts_each_rate_at_its_place(lab, cli, page):
    store(lab.out, {HOSTILE: "+- x-", "b": "+- +-"})
    file = lab.folder / "report.html"
    file.write_text(cli("trial", "report", lab.out, "--format", "html").out)
    page.goto(file.as_uri())
    assert page.locator("script").count() == 0
    assert "<script>alert(1)" in page.locator(".rates .name").first.inner_text()
    track, dot = (page.locator(f".rates {part}").nth(1).bounding_box() for part in (".track", ".dot"))
    assert dot["x"] + dot["width"] / 2 == pytest.approx(track["x"] + track["width"] / 2, abs=2)
    assert page.locator(".grid td").all_inner_texts() == ["1/2", "1/2", "0/1", "1/2"]
