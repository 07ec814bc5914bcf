"""What to read in an audit of logs that have no labels: every flag, and a seeded sample of backed claims.

python -m benchmarks.claims_audit --clones DIR --out FOLDER
"""

from pathlib import Path
from random import Random

from benchmarks import common
from benchmarks.claims import extract
from tieout.claims.audit import audit_logs
from tieout.reports.claims.text import totals_line

SAMPLE = 40


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--out", type=Path, required=True, help="where to keep the logs, to read them")
    args = parser.parse_args()
    entries = extract(args.clones, args.out, "logs-audit")
    for number in sorted({entry["round"] for entry in entries}):
        audit = audit_logs([args.out / entry["name"] for entry in entries if entry["round"] == number])
        print(f"round {number}: {totals_line(audit)}")
        backed = [claim for claim in audit.claims if claim.verdict == "backed"]
        for claim in (
            *(c for c in audit.claims if c.is_flag),
            *Random(0).sample(backed, min(SAMPLE, len(backed))),
        ):
            print(f'  {claim.file}:{claim.line} {claim.kind} {claim.verdict}: "{claim.quote}": {claim.why}')


if __name__ == "__main__":
    main()
