"""The bundled example, and the reports."""

import json
import re
from pathlib import Path

from tieout.review import prompts
from tieout.spec.settings import Settings


def test_the_example_runs_all_five_phases_and_says_that_it_is_scripted(cli, tmp_path, page):
    done = cli("spec", "example", tmp_path / "library")
    assert done.status == 0
    assert "a script with fixed answers, not a model" in done.out
    assert re.search(
        r"1 +1 # +3 of 3 +3 +pass .* fixed\n +2 +0 +3 of 3 .* clean\n +3 +0 .* clean\n", done.out
    )
    spec = tmp_path / "library" / "SPEC.md"
    report = cli("spec", "status", spec, "--format", "json").json
    assert [run["phase"] for run in report["runs"]] == ["draft", "refine", "build", "verify"]
    assert (report["scripted"], report["freezes"][0]["refined"]) == (True, True)
    calls = [call for run in report["runs"] for each in run["passes"] for call in each["calls"]]
    assert all(Path(call[part]).read_text() for call in calls for part in ("prompt", "answer"))

    (tmp_path / "report.html").write_text(cli("spec", "status", spec, "--format", "html").out)
    page.goto((tmp_path / "report.html").as_uri())
    charts = [chart.locator("a").all_inner_texts() for chart in page.locator("figure").all()]
    findings, planted, scope, cost = ([label.strip() for label in chart] for chart in charts)
    assert (findings, planted, scope[:3], len(cost)) == (list("10100"), ["3/3"] * 3, list("223"), 8)
    assert page.locator(".links a").count() == 2 * len(calls)
    assert page.locator("pre:visible").count() == 0
    page.locator("#pass-3-1").get_by_role("link", name="test", exact=True).click()
    assert "AssertionError" in page.locator("pre:visible").inner_text()
    page.locator("#pass-4-1").get_by_role("link", name="verify answer").click()
    assert "overdue" in page.locator("pre:visible").inner_text()


def test_the_example_leaves_a_folder_in_use_alone(cli, tmp_path):
    (tmp_path / "mine").touch()
    assert "not an empty folder" in cli("spec", "example", tmp_path).err


def test_an_auditors_words_stay_text(bank, page, tmp_path):
    hostile = "</pre><script>throw 1</script>\x1b[2J\ud800"
    answer = {"findings": [{"path": "<img src=x>", "line": 1, "message": hostile}]}
    (bank.folder / "answer").write_text(json.dumps(answer))
    bank.on("verify", "cp $HERE/answer $TIEOUT_OUT")
    bank.change()
    text = bank.run("verify", mode="mute", format="text").out
    assert "\\x1b[2J" in text
    assert "\x1b" not in text
    assert "Planted faults that the auditor missed" in text
    (tmp_path / "report.html").write_text(bank.run("status", format="html").out)
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("script, img").count() == 0
    assert "<script>throw 1</script>" in page.locator("#pass-1-1").inner_text()


def test_the_manual_names_every_setting_prompt_and_reason():
    root = Path(__file__).parents[2]
    manual = (root / "docs" / "spec.md").read_text()
    source = "".join(file.read_text() for file in (root / "src" / "tieout" / "spec").glob("*.py"))
    reasons = re.findall(r'(?:Outcome\(\s*"\w+",|pending\()\s*"([\w-]+)"', source)
    names = [
        *Settings.__struct_encode_fields__,
        *(f"{role}.md" for role in prompts.load("spec", {})),
        *reasons,
    ]
    assert len(reasons) > 15
    assert [name for name in names if f"`{name}`" not in manual] == []
