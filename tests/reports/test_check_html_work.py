"""Working through the page, in real Chromium: marks, filters, keys and the address."""

import shlex
import subprocess

import pytest
from msgspec.structs import replace

import tieout
from tests.pages import assert_history, in_view, set_hash
from tieout.evidence import Span
from tieout.reports.check.html import render

ALARMS, ITEMS = 40, 80


@pytest.fixture
def many(dropped):
    """Every other finding is in `api/v1/`, and every fifth has another rule."""
    alarm = dropped.findings[0]
    findings = [
        replace(
            alarm,
            id=f"{n:08x}",
            severity="error" if n < 10 else "warning" if n < ALARMS else "note",
            rule="check-changed" if n % 5 == 4 else "check-dropped",
            before=Span("api/v1/a.py" if n % 2 else "apiary/b.py", alarm.before.line, alarm.before.end_line),
        )
        for n in range(ALARMS + ITEMS)
    ]
    return replace(dropped, findings=tuple(findings), places=dropped.places[:1] * len(findings))


@pytest.fixture
def work(show, many):
    return show(render(many))


def current(page):
    return page.inner_text("[aria-current] .number")


def marks(page):
    return page.locator(".marks [aria-pressed=true]").all_inner_texts()


def test_marks_are_counted_and_survive_a_reload(work):
    work.keyboard.type("ndnmndd")
    work.locator("#items .done").first.click()
    for _ in range(2):
        assert work.inner_text("#progress") == "Marked 2 of 40 alarms, 1 of 80 open items"
        assert marks(work) == ["done", "meant", "done"]
        work.reload()


def test_a_mark_holds_only_for_the_same_finding_in_the_same_file(work, show, many):
    work.keyboard.type("nmnd")
    assert marks(show(render(many), "other.html")) == []
    grown = replace(many.findings[0], before_source="something larger")
    assert marks(show(render(replace(many, findings=(grown, *many.findings[1:]))))) == ["done"]


def test_marks_work_where_the_browser_refuses_storage(page, show, many):
    page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw new Error('no') }})")
    show(render(many)).keyboard.type("nm")
    assert marks(page) == ["meant"] and "does not keep them" in page.inner_text("#progress")


@pytest.mark.parametrize("reason", ['it\'s "meant" $(false) `x` \\ !', "-Werror"])
def test_the_ready_command_waives_what_is_meant_and_nothing_else(show, repo, cli, reason):
    guards = {"x": "a > b", "y": "not a.is_open()", "z": "b is None"}
    source = "def {}(a, b):\n{}    a.save(b)\n    return a\n"
    base = repo.commit(
        {
            f"{n}.py": source.format(n, f"    if {test}:\n        raise {n}Error\n")
            for n, test in guards.items()
        }
    )
    repo.commit({f"{name}.py": source.format(name, "") for name in guards})
    first, *others = (finding.id for finding in tieout.check(base, repo=repo.path).findings)
    assert len(others) == 2
    page = show(cli("check", base, "--repo", repo.path, "--format", "html").out)
    page.keyboard.type("ndnmnm")
    assert page.is_disabled("#copy")
    page.fill("#reason", reason)
    printed = subprocess.check_output(
        ["sh", "-c", f"printf '%s\\n' {page.inner_text('#command')}"], text=True
    )
    program, *words = printed.splitlines()
    done = cli(*words, "--repo", repo.path)
    assert (program, done.status, done.err) == ("tieout", 0, "")
    result = tieout.check(base, repo=repo.path)
    assert [finding.id for finding in result.findings if not finding.waiver] == [first]
    assert {f.id: f.waiver.reason for f in result.findings if f.waiver} == dict.fromkeys(others, reason)
    page.select_option("#form", "trailer")
    assert page.inner_text("#command") == f"Tieout-Waive: {' '.join(others)} {reason}"


def test_copy_puts_the_command_on_the_clipboard(work):
    work.keyboard.type("nnm")
    work.fill("#reason", "by design")
    work.click("#copy")
    work.wait_for_selector("#copy:text('Copied')")
    work.fill("#search", "")
    work.keyboard.press("ControlOrMeta+v")
    assert shlex.split(work.input_value("#search")) == [
        "tieout",
        "waive",
        "00000001",
        "--reason",
        "by design",
    ]


def test_filters_count_their_matches_and_show_the_first(work):
    for control, value, number, first in [
        ("#severity", "warning", 30, "11 of 40"),
        ("#folder", "api/", 15, "12 of 40"),
        ("#rule", "check-changed", 3, "20 of 40"),
        ("#severity", "open item", 8, "10 of 80"),
    ]:
        work.evaluate("scrollTo(0, 1e6)")
        work.select_option(control, value)
        assert work.inner_text("#matches").startswith(f"{number} of 120 findings")
        assert (work.locator(".card:visible").count(), current(work)) == (number, first)
        assert in_view(work, ".card:visible .message") and in_view(work, ".card:visible .old .at")


def test_marking_under_the_filter_for_unmarked_findings_moves_on(work):
    work.select_option("#mark", "none")
    work.keyboard.type("dm")
    assert current(work) == "3 of 40" and work.inner_text("#matches").startswith("118 of 120")


def test_n_and_p_go_on_from_where_the_reader_has_scrolled(work):
    def scroll_to(number):
        work.locator("#alarms .card").nth(number - 1).evaluate(
            "(card, bar) => scrollBy(0, card.getBoundingClientRect().top - bar - 2)",
            work.locator("nav").bounding_box()["height"],
        )

    work.keyboard.type("nn")
    assert current(work) == "2 of 40"
    scroll_to(30)
    work.keyboard.type("nn")
    assert current(work) == "31 of 40" and in_view(work, "[aria-current] footer p")
    scroll_to(15)
    work.keyboard.press("p")
    assert current(work) == "14 of 40" and in_view(work, "[aria-current] .number")


def test_n_reaches_the_open_items_that_are_not_drawn_yet_and_goes_round(work):
    set_hash(work, f"#{ALARMS + 49:08x}")
    assert (current(work), work.locator("#items .card").count()) == ("50 of 80", 50)
    work.keyboard.press("n")
    assert current(work) == "51 of 80"
    work.keyboard.type("n" * 30)
    assert current(work) == "1 of 40"


def test_j_steps_from_the_findings_into_the_ledger_whose_rows_link_back(show, dropped):
    page = show(render(dropped))
    page.keyboard.type("j" * (len(dropped.findings) + 2))
    page.reload()
    assert page.get_attribute("[aria-current]", "data-status") == "dropped"
    page.select_option("#mark", "none")
    page.click(".row a")
    page.wait_for_selector(".card[aria-current]")


@pytest.mark.parametrize("control", ["#severity", "#rule", "#mark", "[data-filter]", "#reworded", "#search"])
def test_keys_work_after_a_filter_was_used(work, control):
    work.focus(control)
    if control == "#search":
        work.keyboard.press("Enter")
    work.keyboard.type("nnd")
    assert (current(work), marks(work), work.inner_text("#matches")[:12]) == (
        "2 of 40",
        ["done"],
        "120 findings",
    )


def controls(page):
    return page.evaluate("""() => [
      ...[...document.querySelectorAll("nav select, #search")].map((control) => control.value),
      ...[...document.querySelectorAll("nav [aria-pressed=true], #matches")].map((node) => node.textContent),
      document.querySelector("#reworded").checked,
      document.querySelector("[aria-current]")?.id,
      document.querySelectorAll(".card").length,
    ]""")


def test_back_forward_and_reload_show_what_the_controls_said(work):
    actions = [
        lambda: work.select_option("#severity", "open item"),
        lambda: work.keyboard.press("n"),
        lambda: work.select_option("#folder", "api/v1/"),
        lambda: work.type("#search", "0000003"),
        lambda: work.keyboard.press("Escape"),
        lambda: work.check("#reworded"),
        lambda: work.click("[data-filter=dropped]"),
    ]
    assert_history(work, actions, controls)


def test_a_changed_id_opens_its_finding_whatever_the_filters(work):
    set_hash(work, f"#finding-{ALARMS + 70:08x}?severity=error")
    assert (current(work), work.input_value("#severity")) == ("71 of 80", "")
    assert in_view(work, "[aria-current] .old .at")
    set_hash(work, "#ffffffff?rule=nonsense&status=x")
    assert work.inner_text("#nothing") == "Nothing on this page has the id ffffffff."
    assert work.inner_text("#matches").startswith("120 findings")
