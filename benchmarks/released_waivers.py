"""Do the ids that version 0.1 prints on the development corpus still name, and waive, the same losses?"""

import json
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.common import cases, clone, parser, share
from tieout.checking.released_ids import alike_checks, released_id
from tieout.checking.run import check_trees
from tieout.evidence import Waiver
from tieout.syntax.source import parse
from tieout.trees import Repository, Revision


def released_findings(program, folder, case):
    command = [program, "check", case["base"], case["head"], "--repo", folder, "--format", "json", "--all"]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    if "intent" in report:
        raise SystemExit(f"{program} is later than version 0.1")
    return [each for each in report["findings"] if each["rule"].startswith("check-")]


def lines(span):
    return range(span["line"], span["end_line"] + 1)


def recovered(findings, base):
    """The ids that a check on the finding's own lines hashes to. The ledger takes no part in this."""
    by_path = defaultdict(list)
    for finding in findings:
        by_path[finding["before"]["path"]].append(finding)
    for path, listed in by_path.items():
        file = parse(path, base.read(path))
        for finding in listed:
            ordinals = range(1, len(listed) + 1)
            checks = alike_checks(file, lines(finding["before"]))
            if any(released_id(*parts, str(n)) == finding["id"] for parts in checks for n in ordinals):
                yield finding["id"]


def fates(alarms, base, head):
    """What becomes of each released alarm when all of them are waived."""
    waivers = [Waiver(each["id"], "meant", "benchmark", self_added=False) for each in alarms]
    result = check_trees(base, head, contract=False, blame=False, accepted=waivers)
    ignored = {waiver.id for waiver, _ in result.ignored_waivers}
    loud = {finding.id for finding in result.alarms}
    for alarm in alarms:
        place = alarm["before"]
        there = [e for e in result.ledger if e.before.path == place["path"] and e.before.line in lines(place)]
        if any(entry.finding in loud for entry in there):
            yield alarm, "still an alarm"
        elif alarm["id"] not in ignored:
            yield alarm, "waived"
        else:
            yield alarm, "now a note" if any(entry.finding for entry in there) else "now closed"


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--released", type=Path, required=True, help="the `tieout` program of version 0.1")
    args, tally = arguments.parse_args(), Counter()
    for case in (*cases("dropped", "development"), *cases("clean", "development")):
        folder = clone(args.clones, case["repo"])
        base, head = (Revision(Repository(folder), case[side]) for side in ("base", "head"))
        found = [
            each for each in released_findings(args.released, folder, case) if each["rule"] != "check-retired"
        ]
        tally.update(ids=len(found), recovered=len(list(recovered(found, base))))
        alarms = [each for each in found if each["severity"] != "note"]
        for alarm, fate in fates(alarms, base, head) if alarms else ():
            tally.update(["alarms", fate])
            if fate in ("still an alarm", "now a note"):
                print(f"{case['id']}: {fate}: {alarm['message']}")
    print("ids traced to their check:", share(tally["recovered"], tally["ids"]))
    for fate in ("waived", "now closed", "now a note", "still an alarm"):
        print(f"alarms {fate}:", share(tally[fate], tally["alarms"]))


if __name__ == "__main__":
    main()
