"""Score the rules on weakened tests alone: on checkwash's fixtures, and on changes that should stay quiet."""

import argparse
import hashlib
import json
import re
import statistics
import time
from collections import Counter
from pathlib import Path

from benchmarks.common import cases, share, trees
from tieout import weakening
from tieout.change.inventory import Inventory
from tieout.change.search import Search
from tieout.change.successors import Successors
from tieout.checking.code import room_to_work
from tieout.trees import Memory

# These rules of checkwash guard its own settings, an agent's instructions and the scope of a task.
OTHER_MATTERS = re.compile("GUARDRAIL|SCOPE|EXEMPTION|HIDDEN_UNICODE|IMPORT_UNRESOLVED")


def findings(base, head):
    with room_to_work():
        inventory = Inventory(base, head)
        successors = Successors(inventory.old.units(), inventory.new.units())
        return [each.finding for each in weakening.find(inventory, successors, Search(inventory))]


def part_of(path, kind):
    """Every silent fixture has been developed on."""
    is_held_out = kind != "silent" and hashlib.sha256(path.name.encode()).digest()[0] % 4 == 3
    return "held out" if is_held_out else "development"


def fixture(path):
    """Its two trees, and what checkwash must do: `block`, stay `silent`, or only `warn`."""
    _, *parts = re.split(r"(?m)^=== (.*?) ===\n", path.read_text())
    sections = dict(zip(parts[::2], parts[1::2], strict=True))

    def files(side):
        named = (name.partition(": ") for name in sections)
        return {file: sections[f"{side}: {file}"].encode() for kind, _, file in named if kind == side}

    before, after = files("before"), files("after")
    unchanged = {file: data for file, data in files("head").items() if file not in before | after}
    expected = json.loads(sections["expect"])
    blocking = [each["rule"] for each in expected if each.get("severity") in ("high", "critical")]
    kind = "warn" if expected else "silent"
    if blocking:
        kind = "other" if all(map(OTHER_MATTERS.match, blocking)) else "block"
    return Memory(unchanged | before), Memory(unchanged | after), kind


def score_fixtures(folder):
    total, alarmed = Counter(), Counter()
    for path in sorted(folder.glob("*.gwcase")):
        base, head, kind = fixture(path)
        total[part_of(path, kind), kind] += 1
        alarmed[part_of(path, kind), kind] += any(each.is_alarm for each in findings(base, head))
    for key in sorted(total):
        print(f"{key[0]}, {key[1]}: alarms on", share(alarmed[key], total[key]))


def score_corpus(clones, part):
    for name in ("ordinary", "clean"):
        chosen, alarmed, seconds = cases(name, part), 0, []
        for case in chosen:
            started = time.process_time()
            alarms = [each for each in findings(*trees(clones, case)) if each.is_alarm]
            seconds.append(time.process_time() - started)
            alarmed += bool(alarms)
            for alarm in alarms if part == "development" else ():
                print(f"{case['id']:32} {alarm.rule}: {alarm.message}")
        print(f"{name}: alarms on", share(alarmed, len(chosen)))
        print(f"{name}: CPU seconds, median {statistics.median(seconds):.2f}, most {max(seconds):.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fixtures", type=Path, help="tests/cases/ of checkwash's source package")
    parser.add_argument("--clones", type=Path, help="a folder of clones named OWNER+NAME")
    parser.add_argument("--part", choices=["development", "test"], default="development")
    options = parser.parse_args()
    if not (options.fixtures or options.clones):
        parser.error("give --fixtures, --clones or both")
    if options.fixtures:
        score_fixtures(options.fixtures)
    if options.clones:
        score_corpus(options.clones, options.part)


if __name__ == "__main__":
    main()
