import codecs
import importlib.util
from pathlib import Path
from typing import get_args

import pytest

from tieout.contract import BUNDLED_CASES, load_cases
from tieout.trials.records import Cause
from tieout.trials.study import ARMS, BUNDLED, Limits, Price, Settings, load_study
from tieout.trials.summary import MEASURES

ARM = '[arms.mine]\ncommand = ["true"]\n'
CASES = 'cases = "cases"\n'
MODEL = CASES + '[arms.mine]\nmodel = "openrouter/a/b"\n'


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("cases = ", "not valid TOML"),
        (ARM, "needs either 'cases' or 'fixtures'"),
        (CASES, "has no arm"),
        ('cases = "absent"\n' + ARM, "does not exist"),
        ('cases = ["cases", "cases"]\n' + ARM, "twice"),
        (CASES + "repeat = 3\n" + ARM, "did you mean 'repeats'?"),
        (CASES + "repeats = 0\n" + ARM, "'repeats'"),
        (CASES + "version = 2\n" + ARM, "upgrade tieout"),
        (CASES + "max-dollars = nan\n" + ARM, "'max-dollars'"),
        (CASES + "limits = { second = 1 }\n" + ARM, "did you mean 'seconds'?"),
        (CASES + "arms = { mine = 1 }", "[arms.mine]"),
        (CASES + '[arms.mine]\ncomand = ["true"]', "did you mean 'command'?"),
        (CASES + '[arms.mine]\ncommand = "true"', "a list of words"),
        (CASES + "[arms.mine]\nskill = 'a.md'", "nothing says what to run"),
        (CASES + "[arms.mine]\ncommand = []", "'command'"),
        (CASES + '[arms.mine]\ncommand = ["no-such-agent"]', "cannot run 'no-such-agent'"),
        (CASES + ARM + 'env = ["NO_SUCH_VARIABLE"]', "NO_SUCH_VARIABLE is not set"),
        (CASES + '[arms.mine]\nkind = "claude"', "did you mean 'claude-code'?"),
        (CASES + '[arms.mine]\nlike = "mine"', "circle"),
        (CASES + ARM + '[arms.other]\nlike = "min"', "did you mean 'mine'?"),
        (CASES + '[arms.mine]\nkind = "review"\nmodel = "a/b"', "needs a study with 'fixtures'"),
        ('fixtures = "cases"\n[arms.mine]\nmodel = "a/b"', "holds no fixture.json"),
        ("max-dollars = 1\n" + MODEL, "add price ="),
        (MODEL + 'skill = "absent.md"', "cannot read"),
        (MODEL + 'skill = "cases"', "has no rename.md"),
        (CASES + '[arms.mine]\nmodel = "openai/a"\nprovider = "b"', "pins an OpenRouter provider"),
        (CASES + '[arms.mine]\nmodel = "nobody/a"', "cannot use the model"),
    ],
)
def test_a_bad_study_is_refused_in_one_line_before_anything_runs(lab, text, reason):
    lab.study.write_text(text)
    outcome = lab.run()
    assert (outcome.status, outcome.out, outcome.err.count("\n"), lab.out.exists()) == (2, "", 1, False)
    assert reason in outcome.err


def test_a_missing_extra_is_refused_with_the_remedy_but_a_dry_run_needs_none(lab, monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name: None if name == "inspect_ai" else find(name)
    )
    lab.write({"mine": "true"}, repeats=3)
    outcome = lab.run()
    assert (outcome.status, "tieout[trials]" in outcome.err) == (2, True)
    assert lab.run("--dry-run").out.endswith("3 trials to run; tieout cannot price mine\n")


def test_an_arm_inherits_from_the_study_and_from_the_arm_it_is_like(lab):
    text = "limits = { requests = 5, seconds = 9 }\n" + MODEL + "limits.seconds = 7\n"
    text += '[arms.other]\nlike = "mine"\nlimits.tokens = 3'
    lab.study.write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
    other = load_study(str(lab.study)).arms["other"]
    assert (other.model, other.limits.requests, other.limits.seconds, other.limits.tokens) == (
        "openrouter/a/b",
        5,
        7,
        3,
    )


@pytest.mark.parametrize(
    ("study", "design", "ending"),
    [
        ("refactoring", "12 cases x 5 arms x 3 repeats", "180 trials to run, costing at most $20.00"),
        ("omission", "4 cases x 8 arms x 3 repeats", "96 trials to run, costing at most $50.00"),
    ],
)
def test_both_published_designs_are_small_study_files(cli, study, design, ending):
    outcome = cli("trial", "run", f"bundled:studies/{study}.toml", "--dry-run")
    assert (outcome.status, design in outcome.out, ending in outcome.out) == (0, True, True)


def test_each_refactoring_has_a_skill_with_one_example():
    skills = {file.stem: file.read_text() for file in (BUNDLED / "skills").glob("*.md")}
    assert set(skills) == {case.refactoring for case in load_cases(BUNDLED_CASES)}
    for text in skills.values():
        before, after = (block.partition("```")[0] for block in text.split("```python\n")[1:])
        assert compile(before, "before", "exec") != compile(after, "after", "exec")


def test_the_manual_names_every_key_kind_measure_and_exclusion():
    manual = (Path(__file__).parents[2] / "docs/trials.md").read_text()
    keys = {
        key for table in (Settings, Limits, Price, *ARMS.values()) for key in table.__struct_encode_fields__
    }
    assert [name for name in (*keys, *ARMS, *MEASURES, *get_args(Cause)) if f"`{name}`" not in manual] == []
