"""Measure `tieout review` against the bare diff, with readers that you supply.

`write` lays out prompts and trees under OUT, named by chance, and a brief for each reader in OUT/briefs. Give
each to a fresh model that sees nothing else. `score` then reads the answers. Run both from the same version.
"""

import json
import random
from pathlib import Path

from msgspec.structs import asdict

from benchmarks.common import cases, clone, hits, parser, share
from tieout.checking.revisions import select
from tieout.review import answers, citations, copies, packet, prompts, wording
from tieout.review.judge import RULE, Reply, judge, outline
from tieout.review.planting import faulty_copy, true_copy
from tieout.review.run import prepare
from tieout.stats import wilson

LARGE = 1400
BARE = """\
You are reviewing a finished change to a codebase. What did it lose or break by accident?

The code after the change is in {{new}}, and the code before it is in {{old}}.
Read the whole diff below, down to the words "the end of the diff".
Look nowhere else, run nothing and change nothing. Look up what you need, up to about {{kilobytes}} KB in all.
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
BRIEF = """\
Each file below is a separate task, about a project of its own. Take them one at a time: read the whole file,
in several steps if it is long, do what it says, and write its answer before you open the next. Open nothing
but these files and the two folders that each one names.

{}
"""
LOOK_UP_KILOBYTES = 40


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


def copies_of(plan, case, seed, most):
    """A loss is scored by its findings, which the test of the reader does not alter. So it gets no test."""
    parts = plan.parts[:most]
    test = None if "path" in case else faulty_copy(plan, seed, parts)
    return [*(true_copy(plan, part) for part in parts), *([test] if test else [])]


def write(args):
    out = args.out.resolve()
    if out.exists():
        raise SystemExit(f"{out} exists already")
    chance, written = random.Random(f"names {args.seed}"), []

    def name():
        return f"{chance.getrandbits(40):010x}"

    def lay(plan, faulty, like=None):
        copies.lay(trees := out / "trees" / name(), plan.base, plan.head, plan.change.paths, faulty, like)
        return trees

    def task(arm, trees, fill, slots):
        (place := out / "tasks" / name()).mkdir(parents=True)
        deliver = packet.directions(place)["deliver"]
        prompt = fill(slots, new=str(trees / "new"), old=str(trees / "old"), deliver=deliver)
        size = (place / packet.PROMPT).write_bytes(prompt.encode(errors="replace"))
        return {"arm": arm, "name": place.name, "trees": trees.name, "bytes": size}

    for case in sample(args.part, args.seed, args.counts):
        plan, seed = plan_of(args.clones, case), name()
        true = lay(plan, {})
        tasks = [
            task("review", lay(plan, copy.files, true) if copy.faults else true, plan.prompt, copy.slots)
            for copy in copies_of(plan, case, seed, args.parts)
        ]
        tasks.append(task("bare", true, bare_prompt, bare_slots(plan, args.parts)))
        written.append(case | {"seed": seed, "most": args.parts, "keys": keys_of(plan), "tasks": tasks})
        print(f"case {len(written)} of {sum(args.counts)}: {len(tasks)} prompts", flush=True)
    (out / "key.json").write_text(json.dumps(written, indent=1))
    (out / "briefs").mkdir()
    readers = deal(written, args.readers)
    for number, tasks in enumerate(chance.sample(readers, len(readers)), 1):
        listed = sorted(str(out / "tasks" / each["name"] / packet.PROMPT) for each in tasks)
        (out / "briefs" / f"{number:02}.md").write_text(BRIEF.format("\n".join(listed)))
    loads = sorted(sum(each["bytes"] for each in tasks) for tasks in readers)
    print(f"{sum(map(len, readers))} prompts in {len(readers)} briefs, which are in {out / 'briefs'}")
    print(f"bytes for a reader: median {loads[len(loads) // 2]:,}, most {loads[-1]:,}")


def deal(written, count):
    """Share the prompts among about `count` readers, evenly by size.

    A reader serves one arm, or it would learn the other's instructions. It gets one prompt of a repository: a
    second could show which copy has the faults, or hold the commit that restored the loss.
    """
    tasks = [task | {"repo": case["repo"]} for case in written for task in case["tasks"]]

    def load(tasks):
        return sum(each["bytes"] + 1000 * LOOK_UP_KILOBYTES // 2 for each in tasks)

    readers = []
    for arm in ("review", "bare"):
        own = sorted((each for each in tasks if each["arm"] == arm), key=lambda each: -each["bytes"])
        hands = [[] for _ in range(round(count * load(own) / load(tasks)))]
        for task in own:
            free = [hand for hand in hands if all(each["repo"] != task["repo"] for each in hand)]
            if not free:
                hands += (free := [[]])
            min(free, key=load).append(task)
        readers += filter(None, hands)
    return readers


def keys_of(plan):
    return [plan.key(part) for part in plan.parts]


def bare_slots(plan, most):
    """`git diff`, cut at the bytes that `most` parts may hold, with as much to look up as review has."""
    budget = most * plan.settings.part_bytes
    diff = plan.base.repository.git(
        "diff", "--no-color", "--no-ext-diff", "-M", plan.base.commit, plan.head.commit
    )
    return {
        "diff": diff[:budget].decode(errors="replace") + "\n[The rest is cut off.]" * (len(diff) > budget),
        "intent": wording.quoted(plan.intent.about(plan.change.paths), 12_000),
        "kilobytes": str(LOOK_UP_KILOBYTES * max(1, len(plan.parts[:most]))),
    }


def bare_prompt(slots, **directions):
    return prompts.fill(BARE, **slots, **directions)


def is_found(case, spans):
    return any(span and hits(asdict(span), case) for span in spans[:3])


def answer_to(out, task):
    trees = out / "trees" / task["trees"]
    try:
        text = answers.read(out / "tasks" / task["name"] / packet.ANSWER)
        return answers.answer(text, trees / "new", trees / "old")
    except answers.Invalid:
        return None


def judged(args, case):
    """For each arm whether it did well on the case, and the result of the review."""
    plan = plan_of(args.clones, case)
    if keys_of(plan) != case["keys"]:
        raise SystemExit("tieout has changed since the prompts were written; score with that version")
    *given, bare_answer = (answer_to(args.out.resolve(), task) for task in case["tasks"])
    replies = [
        Reply(copy, answer, None if answer else "the reader gave no valid answer")
        for copy, answer in zip(copies_of(plan, case, case["seed"], case["most"]), given, strict=True)
    ]
    replies += [Reply(true_copy(plan, part), None, "over the budget") for part in plan.parts[case["most"] :]]
    result = judge(plan, replies, outline(plan))
    old, new = citations.Lines(plan.base, "old"), citations.Lines(plan.head, "new")
    ranked = sorted(bare_answer.findings if bare_answer else (), key=lambda report: bool(report.doubtful))
    bare = [(each, spans[0]) for each in ranked if any(spans := citations.places(each, old, new))]
    if "path" in case:
        own = [finding.before for finding in result.findings if finding.rule == RULE]
        arms = ([finding.before for finding in result.findings], own, [span for _, span in bare])
        return [is_found(case, spans) for spans in arms], result
    is_quiet = not any(finding.rule == RULE for finding in result.alarms)
    is_quiet &= not any(part.problem for part in result.review.parts)
    is_bare_quiet = bare_answer is not None and all(each.doubtful for each, _ in bare)
    return [result.verdict == "pass", is_quiet, is_bare_quiet], result


def score(args):
    written = json.loads((args.out / "key.json").read_text())
    tasks = [task for case in written for task in case["tasks"]]
    missing = [task["name"] for task in tasks if not answer_to(args.out, task)]
    if missing:
        print("prompts with no valid answer, which count against their arm:", *sorted(missing), flush=True)
    rows = [(case, *judged(args, case)) for case in written]
    details = (
        f"{c['id']} {good} {result.verdict}: {result.examined[-1].detail}\n" for c, good, result in rows
    )
    (args.out / "cases.txt").write_text("".join(details))
    groups = {
        "losses in the first three": lambda case: "path" in case,
        "of them in large changes": lambda case: "path" in case and case["changed_lines"] > LARGE,
        "clean refactors that pass": lambda case: "path" not in case,
    }
    print("| | review | its reader's findings alone | bare diff |\n|---|---|---|---|")
    for title, belongs in groups.items():
        mine = [good for case, good, _ in rows if belongs(case)]
        rates = (rate(sum(each[arm] for each in mine), len(mine)) for arm in range(3))
        print(f"| {title} | {' | '.join(rates)} |")
    review, bare = (
        sum(task["bytes"] for task in tasks if task["arm"] == arm) // len(written)
        for arm in ("review", "bare")
    )
    print(f"| bytes of prompts for a case, less look-ups | {review:,} | | {bare:,} |")
    readings = [result.review for *_, result in rows]
    found, planted = (sum(getattr(each, key) for each in readings) for key in ("found", "planted"))
    print(f"\nplanted faults found: {rate(found, planted)}")
    print(f"cases that needed no reader: {sum(not each.parts for each in readings)}")
    print(f"cases with parts over the budget: {sum(len(case['keys']) > case['most'] for case in written)}")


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
    arguments.add_argument("--parts", type=int, default=3, help="each arm's budget for a case, in parts")
    arguments.add_argument("--readers", type=int, default=56, help="how many readers share the prompts")
    args = arguments.parse_args()
    {"write": write, "score": score}[args.step](args)


if __name__ == "__main__":
    main()
