"""`tieout claims` on real logs: the labelled claims, the flags on all others, and planted faults.

python -m benchmarks.claims --clones DIR
"""

import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import common
from benchmarks.claims_faults import FAULTS, plant
from tieout.claims.audit import audit_logs
from tieout.reports.claims.text import totals_line


def extract(clones: Path, folder: Path, corpus: str = "logs") -> list[dict]:
    """Save a corpus's logs under `folder`, and return its list."""
    entries = common.cases(corpus)
    for entry in entries:
        clone = common.clone(clones, entry["repo"])
        blob = subprocess.run(
            ["git", "-C", clone, "cat-file", "blob", entry["blob"]], capture_output=True, check=False
        )
        if blob.returncode:
            raise SystemExit(
                f"{clone} lacks {entry['blob']}: clone {entry['repo']} there, with {entry['ref']}"
            )
        (folder / entry["name"]).parent.mkdir(parents=True, exist_ok=True)
        (folder / entry["name"]).write_bytes(blob.stdout)
    return entries


def score_labels(entries: list[dict], found: dict) -> list[tuple[dict, dict]]:
    """Print the scores on firm labels. Return the backed claims that were confirmed."""
    tally, confirmed = Counter(), []
    for entry in entries:
        for label in (label for label in entry["claims"] if not label["borderline"]):
            claim = found.get((entry["name"], label["line"], label["kind"]))
            group = "backed" if label["verdict"] == "backed" else "other"
            tally.update(
                {group: 1, "seen": claim is not None, f"{group} flagged": bool(claim and claim.is_flag)}
            )
            if claim and claim.verdict == label["verdict"] == "backed":
                confirmed.append((entry, label))
            elif not claim or claim.verdict != label["verdict"]:
                print(
                    f"  {entry['name']}:{label['line']} {label['kind']}: labelled {label['verdict']}, got",
                    claim and claim.verdict,
                )
    print(f"firm labels seen         {tally['seen']} of {tally['backed'] + tally['other']}")
    print(f"backed claims confirmed  {common.share(len(confirmed), tally['backed'])}")
    print(f"backed claims flagged    {tally['backed flagged']}")
    print(f"other claims caught      {tally['other flagged']} of {tally['other']}")
    return confirmed


def list_unlabelled_flags(entries: list[dict], found: dict) -> None:
    labelled = {
        (entry["name"], label["line"], label["kind"]) for entry in entries for label in entry["claims"]
    }
    rest = {key: claim for key, claim in found.items() if key not in labelled}
    flags = {key: claim for key, claim in rest.items() if claim.is_flag}
    print(f"flags on other claims    {len(flags)} of {len(rest)}")
    for (name, line, kind), claim in flags.items():
        print(f"  {name}:{line} {kind} {claim.verdict}: {claim.why}")


def score_faults(confirmed: list[tuple[dict, dict]], folder: Path) -> None:
    for fault in FAULTS:
        caught = 0
        for entry, label in confirmed:
            lines = (folder / entry["name"]).read_bytes().split(b"\n")[: label["line"]]
            planted = plant(lines, entry["format"], label["kind"], fault)
            (log := folder / "planted.jsonl").write_bytes(b"\n".join(planted))
            claims = [
                c for c in audit_logs([log]).claims if (c.line, c.kind) == (len(planted), label["kind"])
            ]
            if any(claim.is_flag for claim in claims):
                caught += 1
            else:
                print(
                    f"  missed before {entry['name']}:{label['line']} {label['kind']}:",
                    [c.why for c in claims],
                )
        print(f"planted {fault:<16} {common.share(caught, len(confirmed))} caught")


def main() -> None:
    args = common.parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        entries = extract(args.clones, folder)
        audit = audit_logs([folder])
        print(totals_line(audit))
        found = {(Path(c.file).relative_to(folder).as_posix(), c.line, c.kind): c for c in audit.claims}
        confirmed = score_labels(entries, found)
        list_unlabelled_flags(entries, found)
        score_faults(confirmed, folder)


if __name__ == "__main__":
    main()
