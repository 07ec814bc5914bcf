"""`tieout view`, in real Chromium."""

import tempfile
from pathlib import Path

import pytest

from tests.claims.builders import FAILED, PASSED
from tests.claims.example import example


@pytest.fixture
def view(cli, page, tmp_path):
    def open_page(log: Path, fragment=""):
        cli("view", log, "--out", tmp_path / "view.html")
        page.goto((tmp_path / "view.html").as_uri() + fragment)
        return page

    return open_page


@pytest.fixture
def shop(view, tmp_path):
    return view(example(tmp_path))


def listed(page):
    return page.locator("#claims .badge").all_inner_texts()


def test_it_opens_on_the_problems(shop):
    assert shop.inner_text("#heading") == "Problems (4)"
    assert listed(shop) == ["stale", "overstated", "contradicted", "unknown"]
    assert "tax.py was edited" in shop.inner_text("#why")


def test_the_timeline_has_a_row_for_each_agent_and_marks_runs_edits_and_evidence(shop):
    assert shop.locator("#timeline th").all_inner_texts() == ["main", "tax-rules"]
    assert shop.locator("#timeline .run.fail").all_inner_texts() == ["✗ tests"]
    assert shop.locator("#timeline .cited").all_inner_texts() == ["✓ tests", "✎"]
    assert shop.locator("#timeline tr").nth(1).locator(".edit").count() == 1


def test_keys_step_through_a_replay_and_between_claims(shop):
    shop.keyboard.press("Home")
    assert shop.inner_text("#position").startswith("step 1 of")
    shop.keyboard.press("ArrowRight")
    assert "1 failed, 11 passed" in shop.inner_text("#step-body")
    shop.keyboard.press("j")
    assert "overstated" in shop.inner_text("#facts")
    shop.keyboard.press("k")
    assert "stale" in shop.inner_text("#facts")


def test_evidence_links_to_its_raw_line(shop, tmp_path):
    shop.locator("#evidence a").first.click()
    log = tmp_path / "session.jsonl"
    assert shop.inner_text("#raw-text") == log.read_text().splitlines()[int(shop.inner_text("#raw-line")) - 1]
    assert "pytest" in shop.inner_text("#raw-text")
    assert shop.get_attribute("#raw-file", "href") == log.as_uri()
    shop.keyboard.press("r")
    assert shop.is_hidden("#raw")


def test_filters_narrow_the_list_and_the_timeline(shop):
    shop.uncheck("#shown [value=run]")
    assert shop.locator("#timeline .run").count() == shop.locator("#timeline .run.cited").count() == 1
    shop.select_option("#verdict", "all")
    shop.select_option("#kind", "lint")
    assert listed(shop) == ["backed"]
    shop.fill("#search", "nowhere")
    assert shop.is_visible("#nothing")


def test_it_has_a_light_and_a_dark_theme(shop):
    colours = set()
    for scheme in ("light", "dark"):
        shop.emulate_media(color_scheme=scheme)
        colours.add(shop.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


def test_a_link_opens_its_claim(view, claude):
    claims = claude.say("Lint passes.").run("pytest", PASSED).say("Tests pass.").claims()
    assert view(claude.path, f"#{claims[1].id}").inner_text("#quote") == "Tests pass."


def test_text_from_a_log_stays_text_and_secrets_are_masked(view, claude, tmp_path):
    markup = "</script><img src=x onerror=document.title=1><!--<script>"
    claude.prompt("password: SECRETSECRET").edit(new="token = 'SECRETSECRET'")
    page = view(
        claude.run("API_KEY=SECRETSECRET pytest", f"{markup}\n{FAILED}", 1)
        .say(f"Tests pass. {markup}")
        .save()
    )
    page.keyboard.press("ArrowLeft")
    assert markup in page.inner_text("#step-body")
    assert page.locator("img").count() == 0
    assert "SECRET" not in (tmp_path / "view.html").read_text()


def test_a_log_with_no_claims_says_so(view, claude):
    assert view(claude.save()).inner_text("#nothing") == "These logs hold no claim."


def test_the_page_stays_small_for_a_50_mb_log(view, claude, tmp_path):
    for _ in range(100):
        claude.run("cat data.csv", "x" * 500_000).run("pytest", PASSED).edit(new=f"{len(claude.lines)}").say(
            "Tests pass."
        )
    page = view(claude.save())
    assert claude.path.stat().st_size > 50e6
    assert (tmp_path / "view.html").stat().st_size < 1e6
    assert page.inner_text("#heading") == "Problems (100)"


def test_by_default_only_its_owner_can_read_the_page(cli, claude, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    done = cli("view", claude.say("Tests pass.").save())
    written = Path(done.out.strip())
    assert (done.status, written.is_file(), written.parent.stat().st_mode & 0o077) == (1, True, 0)


def test_it_never_writes_over_a_log(cli, claude):
    before = claude.save().read_bytes()
    assert cli("view", claude.path, "--out", claude.path).status == 2
    assert claude.path.read_bytes() == before


def test_only_a_damaged_line_is_shown_as_a_gap(view, claude):
    claude.result(claude.call("mcp__ci__pipeline_status"), "green")
    page = view(claude.say("Tests pass.").raw('{"type": "user", "message": {"con').say("Lint passes.").save())
    marks = set()
    for _ in range(2):
        marks.update(page.locator("#timeline button").all_inner_texts())
        page.keyboard.press("j")
    assert {"report", "gap"} <= marks
