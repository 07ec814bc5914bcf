"""For each language beyond the first six: alarms on ordinary commits, and parsing against comparing lines."""

from collections import defaultdict
from contextlib import nullcontext
from statistics import median
from unittest.mock import patch

from benchmarks.common import cases, hits, parser, trees
from tieout.checking.run import check_trees
from tieout.filekinds import PARSED, language_suffix
from tieout.syntax.languages import language_for

COMPONENTS = ("vue", "svelte", "astro")
TITLES = {
    "csharp": "C#",
    "kotlin": "Kotlin",
    "ruby": "Ruby",
    "php": "PHP",
    "shell": "Shell",
    "components": "Vue, Svelte, Astro",
}
SUFFIXES = {
    name: [ending for ending, module in PARSED.items() if module == name] or COMPONENTS for name in TITLES
}


def listed(name, language, part):
    own = [case for case in cases("languages", part) if case["list"] == name]
    shared = cases(name, part) if name != "ordinary" else []
    return [case for case in (*shared, *own) if case["language"] == language]


def without_parser(language):
    """While this holds, the language's files are compared by lines."""
    kept = {ending: module for ending, module in PARSED.items() if ending not in SUFFIXES[language]}
    return patch.dict(PARSED, kept, clear=True)


def check(clones, case, is_parsed=True):
    language_for.cache_clear()
    with nullcontext() if is_parsed else without_parser(case["language"]):
        return check_trees(*trees(clones, case), contract=False, blame=False)


def has_alarm(result):
    return any(finding.is_alarm for finding in result.findings)


def is_unparsed(result):
    """The grammar could not read some changed code."""
    return any("grammar" in reason for reason in result.by_lines.values())


def rank(result, case):
    """The place of the first finding that points at the loss, or None."""
    spans = (finding.before for finding in result.findings)
    places = (span and {"path": span.path, "line": span.line, "end_line": span.end_line} for span in spans)
    return next((at for at, span in enumerate(places, 1) if hits(span, case)), None)


def ordinary(clones, language, part):
    results = (check(clones, case) for case in listed("ordinary", language, part))
    counts = [(1, has_alarm(result), is_unparsed(result)) for result in results]
    return dict(zip(("commits", "alarmed", "unparsed"), map(sum, zip(*counts, strict=True)), strict=True))


def compared(clones, language, part):
    """Each figure is a list with one value for each case, parsed and then by lines."""
    found = defaultdict(lambda: ([], []))
    for case in listed("dropped", language, part):
        base, _ = trees(clones, case)
        if language_suffix(case["path"], base.read(case["path"])) in SUFFIXES[language]:  # Zsh has no parser.
            for side, is_parsed in enumerate((True, False)):
                result = check(clones, case, is_parsed)
                place = rank(result, case)
                found["rank"][side].append(place)
                found["alarm"][side].append(bool(place and result.findings[place - 1].is_alarm))
    for case in listed("clean", language, part):
        results = [check(clones, case, is_parsed) for is_parsed in (True, False)]
        if results[0].ledger != results[1].ledger:
            for side, result in enumerate(results):
                found["open"][side].append(sum(entry.open for entry in result.ledger))
                found["false alarm"][side].append(has_alarm(result))
    return found


def row(title, plain, found):
    def both(name, figure):
        return " / ".join(str(figure(values)) for values in found[name]) if found[name][0] else ""

    cells = (
        title,
        f"{plain['alarmed']} of {plain['commits']}",
        plain["unparsed"],
        len(found["rank"][0]),
        both("rank", lambda places: sum(place is not None and place <= 3 for place in places)),
        both("rank", lambda places: f"{median(place or float('inf') for place in places):g}"),
        both("alarm", sum),
        len(found["open"][0]),
        both("open", sum),
        both("false alarm", sum),
    )
    return f"| {' | '.join(map(str, cells))} |"


def main():
    options = parser(__doc__)
    options.add_argument(
        "--part",
        choices=("development", "test"),
        help="default: the ordinary commits of the test part, and the labelled cases of both",
    )
    args = options.parse_args()
    print(
        "| Language | Ordinary commits alarmed | With a gap in the grammar | Losses | In the first three "
        f"| Median rank | Alarmed | Clean refactors | Open entries | Alarmed |\n{'|---' * 10}|"
    )
    totals, pooled = defaultdict(int), defaultdict(lambda: ([], []))
    for language, title in TITLES.items():
        plain = ordinary(args.clones, language, args.part or "test")
        found = compared(args.clones, language, args.part)
        print(row(title, plain, found), flush=True)
        for name, count in plain.items():
            totals[name] += count
        for name, sides in found.items():
            for side, values in enumerate(sides):
                pooled[name][side].extend(values)
    print(row("All", totals, pooled))


if __name__ == "__main__":
    main()
