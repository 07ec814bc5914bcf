"""The page, in real Chromium. The `page` fixture fails on a script error or an outside request."""

import pytest

import tieout
from tests.hooks.shop import FILES, ORIGINAL
from tests.reports.samples import HOSTILE, HOSTILE_PATH
from tieout.reports.check.html import render


@pytest.fixture
def show(page, tmp_path):
    def opened(report):
        (tmp_path / "page.html").write_text(report, encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    return opened


@pytest.fixture
def demo(show, cli):
    return show(cli("demo", "--format", "html").out)


def statuses(page):
    return [row.get_attribute("data-status") for row in page.locator(".row:visible").all()]


def focused(page):
    return page.locator(":focus").inner_text()


def test_alarms_come_first_with_the_old_code_beside_the_new(demo):
    card = demo.locator(".card").first
    old, new = (card.locator(side).bounding_box() for side in (".old", ".new"))
    assert old["y"] == new["y"] < demo.locator("#ledger").bounding_box()["y"]
    assert old["x"] + old["width"] <= new["x"]
    assert "".join(card.locator(".old .check").all_inner_texts()) == "amount > order.total - order.refunded"


def test_the_words_that_differ_are_highlighted(demo):
    differing = demo.locator(".card", has_text="check-changed").locator(".differs")
    assert differing.all_inner_texts() == [">", ">="]
    assert differing.first.evaluate("span => getComputedStyle(span).backgroundColor") != "rgba(0, 0, 0, 0)"


def test_every_check_is_on_the_page_and_the_kept_ones_are_folded(demo, cli):
    rows = demo.locator(".row").all()
    total = sum(cli("demo", "--format", "json").json["totals"].values())
    assert sum(int(row.get_attribute("data-checks")) for row in rows) == total
    assert "kept" not in statuses(demo)
    demo.keyboard.press("e")
    assert len(statuses(demo)) == len(rows)


def test_filters_by_status_text_and_wording(demo):
    everything = statuses(demo)
    demo.click("[data-filter=kept]")
    assert (set(statuses(demo)), demo.locator(".card:visible").count()) == ({"kept"}, 0)
    demo.keyboard.press("Escape")
    demo.keyboard.press("/")
    demo.keyboard.type("paid_on")
    assert statuses(demo) == ["changed"]
    demo.keyboard.type(" nonsense")
    assert demo.locator("#nothing").is_visible()
    demo.keyboard.press("Escape")
    assert statuses(demo) == everything
    demo.check("#reworded")
    shown = " ".join(demo.locator(".row:visible").all_inner_texts())
    assert "is_staff" in shown and "order.save()" not in shown


def test_keys_step_through_alarms_and_then_checks(demo):
    seen = []
    for key in "nnnpjjk":
        demo.keyboard.press(key)
        seen.append(focused(demo).split()[0])
    assert seen == [*["check-dropped", "check-changed"] * 2, "refund", "moved", "refund"]
    for _ in range(30):
        demo.keyboard.press("j")
    assert "kept in place" in focused(demo)
    assert 0 < demo.locator(":focus").bounding_box()["y"] < demo.viewport_size["height"]
    demo.keyboard.press("Enter")
    assert "kept" in statuses(demo)


def test_markup_from_the_change_stays_text(show, hostile):
    page = show(render(hostile, everything=True))
    assert (page.locator("img, i, a[href^=http]").count(), page.locator("script").count()) == (0, 1)
    assert HOSTILE_PATH in page.inner_text("#alarms") and HOSTILE in page.inner_text("#alarms")
    assert HOSTILE in page.inner_text("#waivers") and "<b>.rb" in page.inner_text("#unread")


def test_a_narrow_screen_needs_no_sideways_scrolling(show, hostile):
    page = show(render(hostile))
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_in_a_large_move_only_the_function_that_changed_is_unfolded(show, repo):
    functions = [ORIGINAL.replace("withdraw", f"take{n}").replace("<= 0", f"<= {n}") for n in range(220)]
    repo.commit({"old.py": "\n\n".join(functions)})
    functions[77] = functions[77].replace("> balance", ">= balance")
    repo.write({"old.py": None, "new.py": "\n\n".join(functions)})
    page = show(render(tieout.check(repo=repo.path)))
    assert page.locator(".group").count() == 220
    assert page.locator(".group[open] > summary b").all_inner_texts() == ["take77"]


def test_an_empty_change_is_a_working_page(show, repo):
    repo.commit(FILES)
    page = show(render(tieout.check(repo=repo.path)))
    page.keyboard.type("jnke")
    assert page.inner_text("h1") == "PASS no alarms"
