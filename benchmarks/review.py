"""Measure `tieout review` against the bare diff, with readers that you supply.

`write` lays out one folder for each reader under OUT/read, named by chance. Give each folder's prompt.md to a
fresh model that sees nothing else. `score` then reads the answers. Run both from the same version of tieout.
"""

import json
import random
import shutil
from pathlib import Path

from benchmarks.common import cases, clone, parser, share
from benchmarks.ledger_corpus import overlaps
from tieout.checking.revisions import select
from tieout.review import answers, citations, copies, packet, prompts, wording
from tieout.review.judge import RULE
from tieout.review.run import prepare
from tieout.stats import wilson

LARGE = 1400
BARE = """\
You are reviewing a finished change to a codebase. What did it lose or break by accident?

The code after the change is in {{new}}, and the code before it is in {{old}}.
Read the whole diff below, down to the words "the end of the diff".
Look nowhere else, run nothing and change nothing. Look up what you need, up to about 40 KB in all.
Do not report what the intent asks for, or style. An empty list is a good answer if it is true.

{{deliver}}

```json
{"findings": [{"path": "src/orders.py", "line": 41,
               "old_path": "src/cart.py", "old_line": 17, "old_end_line": 18,
               "message": "What is lost, and an input that now behaves differently.", "doubtful": false}]}
```

Findings come most serious first. `path` and `line` are in the new code, and the `old_` keys are the few old
lines that did the lost thing. Paths are from the root of each copy. A finding stops the change from being
merged. Set `doubtful` if the difference is real but may well be meant, or is too small to stop a merge for.

## The stated intent

{{intent}}

## The diff

{{diff}}

That is the end of the diff. {{deliver}}
"""


def sample(part, seed, counts):
    """Small losses, large losses and clean refactors."""
    chance, losses = random.Random(seed), [case for case in cases("dropped") if case["part"] == part]
    pools = (
        [case for case in losses if case["changed_lines"] <= LARGE],
        [case for case in losses if case["changed_lines"] > LARGE],
        [case for case in cases("clean") if case["part"] == part],
    )
    for pool, count in zip(pools, counts, strict=True):
        if len(pool) < count:
            raise SystemExit(f"the {part} part has only {len(pool)} cases of a kind, and {count} are wanted")
        yield from chance.sample(pool, count)


def plan_of(clones, case):
    return prepare(*select(case["base"], case["head"], clone(clones, case["repo"])), contract=False)


def write(args):
    out = args.out.resolve()
    out.mkdir(parents=True)
    (out / "read").mkdir()
    chance, written = random.Random(f"names {args.seed}"), []
    for case in sample(args.part, args.seed, args.counts):
        plan, home = plan_of(args.clones, case), out / "keys" / case["id"]
        packet.write(plan, home, seed := f"{chance.getrandbits(128):x}")
        names, sizes = [], []
        for name, copy in packet.copies_by_name(plan, seed).items():
            # A loss is scored by its findings, which the test of the reader does not alter.
            if copy.faults and "path" in case:
                shutil.rmtree(home / name)
                continue
            (home / name).rename(place := out / "read" / name)
            (home / name).symlink_to(place)
            sizes.append(save(place, plan.prompt(copy.slots, **packet.directions(place))))
            names.append(name)
        bare = out / "read" / f"{chance.getrandbits(40):010x}"
        copies.lay(
            bare, plan.base, plan.head, plan.change.paths, {}, out / "read" / names[0] if names else None
        )
        sizes = {"review": sum(sizes), "bare": save(bare, bare_prompt(plan, bare))}
        written.append(case | {"folders": names, "bare": bare.name, "bytes": sizes})
        print(f"{len(written)}: {len(names)} + 1 folders, {sizes}", flush=True)
    (out / "keys" / "cases.json").write_text(json.dumps(written, indent=1))
    # Each round holds at most one folder of a case: two would show a reader which has the faults.
    groups = [chance.sample(each := [*case["folders"], case["bare"]], len(each)) for case in written]
    rounds = [sorted(each[n] for each in groups if n < len(each)) for n in range(max(map(len, groups)))]
    listed = ("".join(f"{out / 'read' / name / packet.PROMPT}\n" for name in each) for each in rounds)
    (out / "prompts.txt").write_text("\n".join(listed))
    print(f"{sum(map(len, rounds))} prompts are listed in {out / 'prompts.txt'}.")
    print("One reader must never get prompts from two of its paragraphs.")


def save(place, prompt):
    return (place / packet.PROMPT).write_bytes(prompt.encode(errors="replace"))


def bare_prompt(plan, place):
    """`git diff`, cut at the bytes that review's parts hold together, or may hold if there is one part."""
    budget = max(plan.settings.part_bytes, sum(piece.size for part in plan.parts for piece in part.pieces))
    diff = plan.base.repository.git(
        "diff", "--no-color", "--no-ext-diff", "-M", plan.base.commit, plan.head.commit
    )
    shown = diff[:budget].decode(errors="replace") + (
        "\n[The rest is cut off.]" if len(diff) > budget else ""
    )
    intent = wording.quoted(plan.intent.about(plan.change.paths), 12_000)
    return prompts.fill(BARE, diff=shown, intent=intent, **packet.directions(place))


def is_found(case, spans):
    return any(overlaps(span, case["path"], case["line"], case["end_line"]) for span in spans[:3])


def judged(args, case):
    """For each arm: whether it did well on the case."""
    plan, out = plan_of(args.clones, case), args.out.resolve()
    result = packet.read(plan, out / "keys" / case["id"])
    old, new = citations.Lines(plan.base, "old"), citations.Lines(plan.head, "new")
    place = out / "read" / case["bare"]
    try:
        reports = answers.answer(answers.read(place / packet.ANSWER), place / "new", place / "old").findings
    except answers.Invalid:
        reports = None
    ranked = sorted(reports or (), key=lambda report: bool(report.doubtful))
    bare = [(each, spans[0]) for each in ranked if any(spans := citations.places(each, old, new))]
    if "path" in case:
        own = [finding.before for finding in result.findings if finding.rule == RULE]
        arms = ([finding.before for finding in result.findings], own, [span for _, span in bare])
        good = [is_found(case, spans) for spans in arms]
    else:
        is_quiet = not any(finding.rule == RULE for finding in result.alarms)
        is_quiet &= not any(part.problem for part in result.review.parts)
        good = [
            result.verdict == "pass",
            is_quiet,
            reports is not None and all(each.doubtful for each, _ in bare),
        ]
    print(f"{case['id']:32} {good} {result.verdict}: {result.examined[-1].detail}")
    return good, result.review


def score(args):
    written = json.loads((args.out / "keys" / "cases.json").read_text())
    missing = [each.name for each in (args.out / "read").iterdir() if not (each / packet.ANSWER).exists()]
    rows = [(case, *judged(args, case)) for case in written]
    groups = {
        "losses in the first three": lambda case: "path" in case,
        "of them in large changes": lambda case: "path" in case and case["changed_lines"] > LARGE,
        "clean refactors that pass": lambda case: "path" not in case,
    }
    print("\n| | review | its reader's findings alone | bare diff |\n|---|---|---|---|")
    for title, belongs in groups.items():
        mine = [good for case, good, _ in rows if belongs(case)]
        rates = (rate(sum(each[arm] for each in mine), len(mine)) for arm in range(3))
        print(f"| {title} | {' | '.join(rates)} |")
    review, bare = (sum(case["bytes"][arm] for case in written) // len(written) for arm in ("review", "bare"))
    print(f"| bytes of prompts for a case, less look-ups | {review:,} | | {bare:,} |")
    found, planted = (sum(getattr(reading, key) for *_, reading in rows) for key in ("found", "planted"))
    print(f"\nplanted faults found: {rate(found, planted)}")
    print(f"folders with no answer, which count against their arm: {len(missing)}", *sorted(missing))


def rate(part, whole):
    interval = wilson(part, whole)
    return share(part, whole) + (f", {interval[0]:.0%} to {interval[1]:.0%}" if interval else "")


def main():
    arguments = parser(__doc__)
    arguments.add_argument("step", choices=("write", "score"))
    arguments.add_argument("out", type=Path)
    arguments.add_argument("--part", choices=("development", "test"), default="development")
    arguments.add_argument("--seed", type=int, default=1)
    arguments.add_argument(
        "--counts", type=int, nargs=3, default=(20, 10, 20), metavar=("SMALL", "LARGE", "CLEAN")
    )
    args = arguments.parse_args()
    {"write": write, "score": score}[args.step](args)


if __name__ == "__main__":
    main()
