"""What readers are given: folded, split to a budget, within caps, and never twice."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tieout.checking.reading import PartRead, Reading
from tieout.review.diff import compare
from tieout.review.settings import Settings

NAMES = ("ant", "bee", "cat", "dog")


def large(shop, config=""):
    """Four modules, each moved to a far path with one guard lost and every line altered."""
    old = {f"{name}.py": shop.module(name) for name in NAMES}
    new = {
        f"z{9 - number}.py": shop.module(name)
        .replace("order.", "order.cart.")
        .replace("if total > limit", "if limit", 1)
        for number, name in enumerate(NAMES)
    }
    shop.change(dict.fromkeys(old) | new, old, f"[review]\npart-bytes = 9000\n{config}")


@given(
    *[
        st.dictionaries(
            st.sampled_from(["a", "b c", "d\n"]), st.lists(st.sampled_from(["x", "", "@@ -1 +1 @@"]))
        )
    ]
    * 2
)
def test_the_rows_of_a_diff_give_back_both_sides(old, new):
    sides = [
        {path: "".join(f"{line}\n" for line in lines).encode() for path, lines in side.items()}
        for side in (old, new)
    ]
    files = compare(*sides)
    for index, side in enumerate((old, new)):
        shown = {
            file[index]: [(row[index], row.text) for row in file.rows if row[index]]
            for file in files
            if file[index]
        }
        assert shown == {
            path: list(enumerate(side[path], 1)) for path in side if old.get(path) != new.get(path)
        }


def test_a_pure_move_starts_no_agent(shop):
    first, second = shop.module("a", 2), shop.module("b", 2)
    new = {
        "shop.py": f"from other import b_0, b_1\n\n\n{first}",
        "other.py": f"# Moved.\n{second}",
        "a.md": "Hi",
    }
    shop.change(new, {"shop.py": first + second})
    done = shop.review(form="text")
    assert (done.status, shop.calls) == (0, [])
    assert "no reader was needed" in done.out


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "def f(x):\n    save(x)\n", "def f(x):\n    save(x)\n    wipe(x)\n"),
        ("a.py", "def f(x):\n    save(x)\n", "def f(x):\n    save(x); wipe(x)\n"),
        ("a.py", "from json import loads\n", "from pickle import loads\n"),
        ("a.py", "import os\n", "import os; os.abort()\n"),
        ("a.sh", "a 1\na 2\na 3\nb 1\nb 2\nb 3\nb 4\n", "b 1\nb 2\nb 3\nb 4\na 1\na 2\na 3\n"),
        ("a.yaml", "safe: true\n", "safe: false\n"),
    ],
)
def test_new_behaviour_needs_a_reader(shop, path, old, new):
    shop.change({path: new}, {path: old})
    assert len(shop.run("--dry-run", "--format", "json").json["parts"]) == 1


def test_what_moved_is_folded_and_what_was_lost_on_the_way_is_not(shop):
    moved = shop.module("b", 9)
    new = {"shop.py": shop.OLD * 3, "other.py": moved.replace("    order.notify_b_7()\n", "")}
    shop.change(new, {"shop.py": shop.OLD * 3 + moved})
    shop.review()
    prompt = min((call["prompt"] for call in shop.calls), key=len)
    assert "-216     order.notify_b_7()" in prompt
    assert "moved word for word to new other.py:" in prompt
    assert "save_b_3" not in prompt


def test_unedited_lines_that_are_open_only_through_another_are_not_shown(shop):
    body = "".join(f"    order.step_{number}()\n" for number in range(60))
    old, new = (f"def pay(order):\n{guard}{body}" for guard in ("", "    if order.paid:\n        return\n"))
    shop.change({"shop.py": new}, {"shop.py": old})
    ledger = shop.cli("check", shop.base, "--repo", shop.repo.path, "--all", "--format", "json").json[
        "ledger"
    ]
    assert any(each["open"] and "step_40" in each["before_text"] for each in ledger)
    shop.review()
    prompt = min((call["prompt"] for call in shop.calls), key=len)
    assert "+2     if order.paid:" in prompt
    assert "step_40" not in prompt


def test_parts_fit_keep_old_with_new_and_hold_each_open_item_once(shop):
    large(shop)
    parts = shop.run("--dry-run", "--format", "json").json["parts"]
    findings = shop.cli("check", shop.base, "--repo", shop.repo.path, "--format", "json").json["findings"]
    assert sorted(item for part in parts for item in part["items"]) == sorted(each["id"] for each in findings)
    assert len(parts) > 1
    assert all(part["bytes"] < 9000 + 4000 for part in parts)
    for number, name in enumerate(NAMES):
        assert all(
            (f"{name}.py" in part["paths"]) == (f"z{9 - number}.py" in part["paths"]) for part in parts
        )
    assert f"{len(parts)} parts" in shop.run("--dry-run", "--agent", shop.agent("seeing")).out
    assert shop.calls == []


def test_the_part_with_the_most_to_settle_comes_first(shop):
    numbers = iter(range(100))  # The same guard lost five times would be one item.
    old = {
        f"{name}.py": re.sub("> limit:", lambda _: f"> limit + {next(numbers)}:", shop.module(name))
        for name in "amz"
    }
    new = {path: text + shop.module(f"new_{path[0]}", 9) for path, text in old.items()}
    for path, count in (("m.py", 1), ("z.py", 4)):
        new[path] = re.sub(r"    if total > limit.*\n.*\n", "", new[path], count=count)
    shop.change(new, old, "[review]\npart-bytes = 6000")
    parts = shop.run("--dry-run", "--format", "json").json["parts"]
    assert [part["paths"] for part in parts] == [["z.py"], ["m.py"], ["a.py"]]


def test_one_long_file_is_cut_and_every_line_is_read(shop):
    shop.change({"new.py": shop.module("n", 60)}, config="[review]\npart-bytes = 6000")
    assert len(shop.review().json["review"]["parts"]) > 2
    read = "".join(call["prompt"] for call in shop.calls)
    assert all(f"order.save_n_{number}(total)" in read for number in range(60))


def test_parts_are_read_at_once_and_one_cause_is_one_finding(shop):
    large(shop)
    done = shop.review("together", findings=[{"path": "z9.py", "line": 3, "message": "lost"}])
    assert min(call["others"] for call in shop.calls) > 1
    assert [each["rule"] for each in done.json["findings"]].count("review-finding") == 1
    assert done.json["review"]["calls"] == len(done.json["review"]["parts"]) + 1


def grown(shop, config):
    """Three parts with nothing lost."""
    old = {f"{name}.py": shop.module(name) for name in NAMES[:3]}
    new = {path: text + shop.module(f"new_{path[0]}", 9) for path, text in old.items()}
    shop.change(new, old, f"[review]\npart-bytes = 4000\n{config}")
    return new


def test_a_cap_is_unknown_names_what_is_unread_and_a_rerun_goes_on(shop):
    grown(shop, "max-calls = 2")
    done = shop.review()
    assert (done.status, len(shop.calls), len(done.json["unread"])) == (3, 2, 2)
    assert "cap of max-calls = 2" in done.json["unread"][0]["reason"]
    assert (shop.review().status, len(shop.calls)) == (0, 4)


def test_the_cap_on_time_stops_a_slow_reader(shop):
    grown(shop, "max-minutes = 0.01\njobs = 1")
    done = shop.review("slow", form="text")
    assert done.status == 3
    assert "cap of max-minutes" in done.out


def test_only_a_part_that_changed_is_paid_for_again(shop):
    new = grown(shop, "")
    assert [(shop.review().status, len(shop.calls)) for _ in range(2)] == [(0, 4), (0, 4)]
    shop.edit({"bee.py": new["bee.py"] + "start()\n"})
    done = shop.review()
    assert done.status == 0
    assert [part["paths"] for part in done.json["review"]["parts"] if not part["reused"]] == [["bee.py"]]


def test_answers_outlive_a_kill_and_its_copies_are_cleared_away(shop):
    grown(shop, "jobs = 1")
    (shop.home / "hang").touch()
    command = [sys.executable, "-m", "tieout", "review", shop.base, "--agent", shop.agent("seeing")]
    with subprocess.Popen(command, cwd=shop.repo.path, stderr=subprocess.DEVNULL) as process:
        while len(list(shop.home.glob("*.call"))) < 3 and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.1)
        process.kill()
    (shop.home / "hang").unlink()
    done = shop.review()
    assert (done.status, done.json["review"]["calls"]) == (0, 2)
    assert not any(Path(call["cwd"]).exists() for call in shop.calls)


@pytest.mark.parametrize(("mode", "status"), [("seeing", 0), ("blind", 3), (None, 3)])
def test_a_packet_is_judged_as_an_agent_is(shop, mode, status):
    shop.change()
    packet = shop.repo.path / "packet"
    written = shop.run("--packet", packet, "--message", "THE TASK", "--format", "json")
    prompts = [Path(each).read_text() for each in written.json["prompts"]]
    assert len(prompts) == 2
    assert all("THE TASK" in text and "Tidy the shop" in text and "answer.json" in text for text in prompts)
    assert set(json.loads((packet / "packet.json").read_text())) == {
        "version",
        "change",
        "message",
        "seed",
        "folders",
    }
    if mode:
        shop.answer(packet, mode)
    assert shop.run("--answers", packet).status == status


def test_an_unanswered_packet_does_not_tell_which_folder_is_the_test(shop, tmp_path):
    shop.change()
    prompts = shop.run("--packet", tmp_path / "packet", "--format", "json").json["prompts"]
    done = shop.run("--answers", tmp_path / "packet")
    assert "wrote no answer" in done.out and "`--packet` again" in done.out and "exclude" not in done.out
    assert [each for each in prompts if Path(each).parent.name in done.out] == []


def test_answers_to_a_change_that_moved_on_are_refused_and_a_new_packet_keeps_the_rest(shop, tmp_path):
    new, packet = grown(shop, ""), tmp_path / "packet"
    shop.run("--packet", packet)
    shop.answer(packet)
    shop.edit({"bee.py": new["bee.py"] + "start()\n"})
    done = shop.run("--answers", packet)
    assert done.status == 2
    assert "moved on" in done.err
    again = shop.run("--packet", packet, "--format", "json").json["prompts"]
    assert 1 <= len(again) <= 2
    assert all("=== bee.py" in Path(each).read_text() for each in again)
    shop.answer(packet)
    assert shop.run("--answers", packet).status == 0


def test_a_packet_is_not_written_over_other_files(shop):
    shop.change()
    done = shop.run("--packet", shop.repo.path)
    assert (done.status, shop.repo.git("status", "--porcelain", "--ignored")) == (2, "")


def test_the_manual_names_every_setting_and_key():
    manual = (Path(__file__).parents[2] / "docs/review.md").read_text()
    names = [*Settings.__struct_encode_fields__, *Reading.__struct_fields__, *PartRead.__struct_fields__]
    assert [name for name in names if f"`{name}`" not in manual] == []
