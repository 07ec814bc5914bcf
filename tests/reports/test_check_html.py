"""What the page shows, in real Chromium. The `page` fixture fails on a script error or an outside request."""

import pytest
from msgspec.structs import replace

import tieout
from tests.hooks.shop import FILES, ORIGINAL
from tests.pages import clipped, faint
from tests.reports.samples import HOSTILE, HOSTILE_PATH
from tieout.reports.check.html import render


@pytest.fixture
def demo(show, cli):
    return show(cli("demo", "--format", "html").out)


def statuses(page):
    return [row.get_attribute("data-status") for row in page.locator(".row:visible").all()]


def test_alarms_come_first_with_the_old_code_beside_the_new(demo):
    card = demo.locator(".card", has_text="check-dropped").first
    old, new = (card.locator(side).bounding_box() for side in (".old", ".side + .side"))
    assert old["y"] == new["y"] < demo.locator("#ledger").bounding_box()["y"]
    assert old["x"] + old["width"] <= new["x"]
    assert "amount > order.total - order.refunded" in "".join(card.locator(".old .check").all_inner_texts())


def test_the_words_that_differ_are_highlighted(demo):
    differing = demo.locator(".card", has_text="check-changed").locator(".differs")
    assert differing.all_inner_texts() == [">", ">="]
    assert differing.first.evaluate("span => getComputedStyle(span).backgroundColor") != "rgba(0, 0, 0, 0)"


def test_every_check_is_on_the_page_and_the_word_for_word_ones_are_folded(demo, cli):
    assert "order.save()" not in demo.inner_text("#ledger")
    demo.keyboard.press("e")
    rows = demo.locator(".row:visible").all()
    total = sum(cli("demo", "--format", "json").json["totals"].values())
    assert sum(int(row.get_attribute("data-checks")) for row in rows) == total
    assert "order.save()" in demo.inner_text("#ledger")


def test_a_closed_pair_and_a_likeness_look_different(demo):
    looks = {}
    for status in ("moved", "changed"):
        side = demo.locator(f".row[data-status={status}] .new").first
        border = side.evaluate("side => getComputedStyle(side).borderLeftStyle")
        looks[status] = side.locator(".match").inner_text(), border
    assert looks == {"moved": ("= same", "solid"), "changed": ("≈ likeness", "dashed")}


def test_each_pair_names_the_new_function(demo):
    assert demo.locator(".card .new .name").all_inner_texts() == ["require_refundable"] * 2
    assert (
        demo.locator(".row", has_text="is_staff").locator(".new .name").first.inner_text() == "require_owner"
    )


def test_a_changed_constant_shows_both_values_among_the_open_items(show, repo):
    repo.commit({"a.py": "LIMIT = 50\n\n\ndef fits(n):\n    return n < LIMIT\n"})
    repo.write({"a.py": "LIMIT = 5000\n\n\ndef fits(n):\n    return n < LIMIT\n"})
    page = show(render(tieout.check(repo=repo.path, intent="change")))
    assert page.inner_text("#items h2") == "Open items, to read first"
    assert page.inner_text("#progress") == "Marked 0 of 1 open item"
    assert page.locator("#items .card .differs").all_inner_texts() == ["50", "5000"]


def test_files_that_were_left_out_or_compared_by_lines_are_named(show, dropped):
    page = show(render(replace(dropped, by_lines={"a.sh": "no parser"}, left_out={"b.min.js": "generated"})))
    said = []
    for fold in ("#by-lines", "#left-out"):
        page.click(f"{fold} summary")
        said += page.inner_text(fold).split("\n")
    assert said == ["1 file compared by lines", "a.sh: no parser", "1 file left out", "b.min.js: generated"]


def test_filters_by_status_text_and_wording(demo):
    everything = statuses(demo)
    demo.click("[data-filter=moved]")
    assert (set(statuses(demo)), demo.locator(".card:visible").count()) == ({"moved"}, 0)
    demo.keyboard.press("Escape")
    demo.keyboard.type("/paid_on")
    assert set(statuses(demo)) == {"changed"}
    demo.keyboard.type(" nonsense")
    assert demo.inner_text("#nothing") == "Nothing matches these filters."
    demo.keyboard.press("Escape")
    assert statuses(demo) == everything
    demo.keyboard.press("e")
    demo.check("#reworded")
    assert "is_staff" in demo.inner_text("#ledger") and "order.save()" not in demo.inner_text("#ledger")


def test_markup_from_the_change_stays_text(show, hostile):
    page = show(render(hostile, everything=True))
    assert (page.locator("img, i, a[href^=http]").count(), page.locator("script").count()) == (0, 2)
    assert HOSTILE_PATH in page.inner_text("#alarms") and HOSTILE in page.inner_text("#alarms")
    assert HOSTILE in page.inner_text("#waivers") and HOSTILE in page.inner_text("#ledger")
    assert "@all <b>." in page.text_content("#top")


def test_nothing_is_clipped_on_a_narrow_screen(show, hostile):
    page = show(render(hostile, everything=True))
    page.set_viewport_size({"width": 390, "height": 700})
    page.keyboard.type("nm")
    page.fill("#reason", "x" * 200)
    page.select_option("#folder", "a b/")
    assert clipped(page) == []


def test_text_has_enough_contrast(demo, show, hostile):
    demo.keyboard.type("ndnme")
    assert faint(demo) == []
    assert faint(show(render(hostile, everything=True))) == []


def test_in_a_large_move_only_the_function_that_changed_is_unfolded(show, repo):
    functions = [ORIGINAL.replace("withdraw", f"take{n}").replace("<= 0", f"<= {n}") for n in range(220)]
    repo.commit({"old.py": "\n\n".join(functions)})
    functions[77] = functions[77].replace("> balance", ">= balance")
    repo.write({"old.py": None, "new.py": "\n\n".join(functions)})
    page = show(render(tieout.check(repo=repo.path)))
    assert page.locator(".group[open] > summary .name").all_inner_texts() == ["take77"]
    assert (page.locator(".group").count(), page.inner_text("#ledger .more")) == (
        50,
        "Show more: 170 functions left",
    )
    page.click("#ledger .more")
    assert page.locator(".group").count() == 220


def test_a_check_costs_the_page_a_few_bytes(dropped):
    entries = [replace(entry, function=f"f{n}") for n in range(2000) for entry in dropped.ledger]
    assert len(render(replace(dropped, ledger=tuple(entries)))) / len(entries) < 150


def test_an_empty_change_is_a_working_page(show, repo):
    repo.commit(FILES)
    page = show(render(tieout.check(repo=repo.path)))
    page.keyboard.type("jnkpedm")
    assert page.inner_text("h1") == "PASS no alarms"
