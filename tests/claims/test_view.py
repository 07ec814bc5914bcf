"""`tieout view`, in real Chromium."""

import tempfile
from pathlib import Path

import pytest

from tests.claims.builders import FAILED, PASSED, CodexLog
from tests.claims.example import example
from tests.pages import assert_history, clipped, faint, in_view, set_hash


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


def test_evidence_links_to_its_raw_lines(shop, tmp_path):
    shop.locator("#evidence a").first.click()
    log = tmp_path / "session.jsonl"
    assert shop.locator("#raw pre").all_inner_texts() == log.read_text().splitlines()[7:9]
    assert shop.locator("#raw mark").all_inner_texts() == ["pytest -q", "12 passed in 0.38s"]
    assert shop.locator("#raw a").first.get_attribute("href") == log.as_uri()
    shop.keyboard.press("r")
    assert shop.is_hidden("#raw")


@pytest.mark.parametrize("command", ["ruff check . && pytest && mypy .", "mypy . && pytest && ruff check ."])
def test_evidence_opens_the_run_that_it_names_when_one_command_ran_several(view, claude, command):
    claude.run(command, f"All checks passed!\n{PASSED}\nSuccess: no issues found in 1 source file")
    page = view(claude.say("Lint passes. Tests pass. mypy passes.").save())
    opened = []
    for _ in range(3):
        page.click("#evidence a")
        opened.append((page.inner_text("#step-title"), page.locator("#timeline .cited").all_inner_texts()))
        page.keyboard.press("j")
    assert sorted(opened) == [("mypy .", ["✓ types"]), ("pytest", ["✓ tests"]), ("ruff check .", ["✓ lint"])]


@pytest.mark.parametrize("summary", [PASSED, "\x1b[32m3 passed\x1b[0m in 0.02s"])
def test_excerpts_hold_the_evidence_wherever_it_is_in_a_long_line(view, claude, summary):
    noise = "some output\n" * 900
    claude.run(f"echo {'x' * 3000}; pytest", f"{noise}{summary}\n{noise}")
    page = view(claude.say(f"{noise}\nAll tests pass — café.\n\n{noise}").save())
    page.keyboard.press("r")
    assert in_view(page, "#step-body mark") and "All tests pass" in page.inner_text("#raw mark")
    page.click("#evidence a")
    command, result = page.locator("#raw mark").all_inner_texts()
    assert command == "pytest" and result.startswith("3 passed") and result.endswith("in 0.02s")
    assert in_view(page, "#raw pre:last-child mark")


def test_the_raw_result_is_the_line_with_the_summary_when_a_run_was_polled(view, tmp_path):
    log = CodexLog(tmp_path / "rollout.jsonl")
    log.tool("exec_command", {"cmd": "pytest"}, f"Process running with session ID 7\nOutput:\n{PASSED}")
    log.tool("write_stdin", {"session_id": 7, "chars": ""}, "Process exited with code 0\nOutput:\nbye")
    page = view(log.say("Tests pass.").save())
    page.click("#evidence a")
    assert page.locator("#raw mark").all_inner_texts() == ["pytest", PASSED]


@pytest.fixture
def long_replays(view, claude):
    child = claude.subagent("a-subagent-with-a-long-name-0123456789abcdef")
    for number in range(30):
        (child if number % 7 == 0 else claude).run(f"pytest tests/{'deep/' * 30}", "line\n" * 99 + FAILED, 1)
    child.save()
    return view(claude.say("Tests pass.").say("All the tests pass now.").save())


@pytest.mark.parametrize("size", [(1280, 500), (390, 700)])
def test_the_next_claim_opens_at_its_quote(long_replays, size):
    page = long_replays
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.click("#evidence a")
    assert not in_view(page, "#quote")
    page.keyboard.press("j")
    assert page.inner_text("#quote") == "All the tests pass now." and in_view(page, "#quote")


@pytest.mark.parametrize("width", [1280, 390])
def test_the_current_step_is_never_under_the_label_of_its_row(long_replays, width):
    page = long_replays
    page.set_viewport_size({"width": width, "height": 1400})
    for key in ["End", *["ArrowLeft"] * 24, *["ArrowRight"] * 12, "End", "Home"]:
        page.keyboard.press(key)
        assert in_view(page, "#timeline [aria-current]"), page.inner_text("#position")


def controls(page):
    values = [page.input_value(name) for name in ("#verdict", "#kind", "#search")]
    texts = [page.inner_text(name) for name in ("#heading", "#quote", "#position")]
    return [*values, *texts, page.is_checked("#shown [value=edit]"), page.is_visible("#raw")]


def test_back_forward_and_reload_show_what_the_controls_said(shop):
    actions = [
        lambda: shop.select_option("#verdict", "all"),
        lambda: shop.keyboard.press("j"),
        lambda: shop.click("#evidence a"),
        lambda: shop.uncheck("#shown [value=edit]"),
        lambda: shop.select_option("#kind", "tests"),
        lambda: shop.type("#search", "in CI"),
    ]
    assert_history(shop, actions, controls)


def test_a_changed_id_opens_its_claim_whatever_the_filters(view, claude):
    lint, tests = claude.say("Lint passes.").run("pytest", PASSED).say("Tests pass.").claims()
    page = view(claude.path, f"#{lint.id}?kind=lint")
    set_hash(page, f"#{tests.id}?kind=lint")
    assert controls(page)[:5] == ["all", "", "", "All claims (2)", "Tests pass."]
    set_hash(page, "#00000000?verdict=nonsense&step=x")
    assert page.inner_text("#nothing") == "No claim on this page has the id 00000000."


def test_a_repeated_claim_has_an_address_of_its_own(view, claude):
    page = view(claude.run("pytest", FAILED, 1).say("Tests pass.").say("Tests pass.").save())
    page.keyboard.press("j")
    page.reload()
    assert page.inner_text("#facts").endswith(":5")


@pytest.mark.parametrize("control", ["#verdict", "#kind", "#shown [value=run]", "#search"])
def test_keys_work_after_a_filter_was_used(shop, control):
    shop.focus(control)
    if control == "#search":
        shop.keyboard.type("pass\n")
    for key in ("j", "Home", "ArrowRight"):
        shop.keyboard.press(key)
    verdict, kind, _, _, quote, position, *_ = controls(shop)
    assert (verdict, kind, quote, position[:7]) == ("problems", "", "The full suite passes.", "step 2 ")


def test_nothing_is_clipped_on_a_narrow_screen(long_replays):
    long_replays.set_viewport_size({"width": 390, "height": 700})
    long_replays.click("#evidence a")
    assert clipped(long_replays, scrolls="#scroller") == []


def test_text_has_enough_contrast(shop):
    shop.select_option("#verdict", "all")
    shop.click("#evidence a")
    assert faint(shop) == []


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
