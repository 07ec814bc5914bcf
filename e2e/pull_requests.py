"""The pull-request tools against the real things: SARIF's schema, actionlint, and fresh installs.

python -m e2e.pull_requests --schema sarif-schema-2.1.0.json [--graphql schema.graphql] [--actionlint PROGRAM]

It needs a package index. pre-commit installs the last commit of this checkout.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import jsonschema

import tieout
from tests.conftest import Repo
from tests.hooks.shop import DROPPED, FILES, ORIGINAL
from tests.reports.samples import HOSTILE, HOSTILE_PATH
from tests.runner import ACTION, ROOT, check_out, run_step
from tieout.action.github import OPERATIONS
from tieout.reports.check import sarif

LOG = ROOT / "tests/claims/fixtures/logs/claude-code-pytest.jsonl"


def faulty_branch(folder: Path) -> Repo:
    """A dropped guard, a waived one, a deleted test and an unread file."""
    repo = Repo(folder)
    repo.commit(FILES | {HOSTILE_PATH: ORIGINAL.replace("withdraw", "transfer")})
    repo.git("switch", "-qc", "feature")
    repo.write({"bank.py": DROPPED, HOSTILE_PATH: DROPPED.replace("withdraw", "transfer")})
    waiver = f"Tieout-Waive: {tieout.check(repo=folder).alarms[0].id} {HOSTILE}"
    repo.commit({"test_bank.py": None, "cart.rb": "1\n"}, f"Simplify\n\n{waiver}")
    return repo


def validate_sarif(repo: Repo, schema: Path) -> None:
    for result in (tieout.check(repo=repo.path, log=LOG), tieout.check("HEAD", repo=repo.path)):
        report = json.loads(sarif.render(result))
        jsonschema.validate(report, json.loads(schema.read_text()), format_checker=jsonschema.FormatChecker())


def validate_queries(schema: Path) -> None:
    import graphql

    built = graphql.build_schema(schema.read_text(), assume_valid=True)
    errors = graphql.validate(built, graphql.parse(OPERATIONS))
    assert not errors, errors


def lint_action(folder: Path, actionlint: str) -> None:
    """actionlint reads an action through a workflow: those of the manual, and one made of its steps."""
    workflows = Repo(folder).path / ".github/workflows"
    workflows.mkdir(parents=True)
    (folder / ".tieout").mkdir()
    shutil.copy(ROOT / "action.yml", folder / ".tieout")
    examples = re.findall(r"(?s)```yaml\n(on:.*?)```", (ROOT / "docs/pull-requests.md").read_text())
    called = {"workflow_call": {"inputs": {name: {"type": "string"} for name in ACTION["inputs"]}}}
    outputs = {name: output["value"] for name, output in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    for number, text in enumerate([*examples, json.dumps({"on": called, "jobs": {"steps": job}})]):
        (workflows / f"{number}.yml").write_text(text.replace("OWNER/tieout@REF", "./.tieout"))
    subprocess.run([actionlint], cwd=folder, check=True)


def run_action(repo: Repo, scratch: Path) -> None:
    check_out(repo.path, "feature", scratch / "workspace")
    (scratch / "temp").mkdir()
    context = {"github.base_ref": "main"}
    jobs = [
        run_step(step, scratch / "workspace", scratch / "temp", context) for step in ACTION["runs"]["steps"]
    ]
    assert [job.status for job in jobs] == [0, 1], jobs
    assert "amount > balance" in jobs[1].summary


def run_pre_commit(folder: Path) -> None:
    repo = Repo(folder)
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    config = {"repos": [{"repo": str(ROOT), "rev": commit, "hooks": [{"id": "tieout"}]}]}
    repo.commit(FILES | {".pre-commit-config.yaml": json.dumps(config)})
    subprocess.run(
        [sys.executable, "-m", "pre_commit", "install"], cwd=folder, check=True, capture_output=True
    )
    repo.write({"bank.py": DROPPED})
    done = subprocess.run(
        ["git", "commit", "-am", "Simplify"], cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 1 and "amount > balance" in done.stderr, done.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--schema", type=Path, required=True, help="from the oasis-tcs/sarif-spec repository")
    parser.add_argument("--graphql", type=Path, help="from octokit/graphql-schema; needs graphql-core")
    parser.add_argument("--actionlint", default="actionlint", metavar="PROGRAM")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        (scratch / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        os.environ.update(
            GIT_CONFIG_GLOBAL=str(scratch / "gitconfig"), PRE_COMMIT_HOME=str(scratch / "cache")
        )
        repo = faulty_branch(scratch / "origin")
        validate_sarif(repo, args.schema)
        print("SARIF is valid")
        if args.graphql:
            validate_queries(args.graphql)
            print("the queries are valid")
        lint_action(scratch / "lint", args.actionlint)
        print("actionlint finds nothing")
        run_action(repo, scratch)
        print("the Action installs itself, and fails a shallow clone that drops a guard")
        run_pre_commit(scratch / "project")
        print("pre-commit installs the hook, and refuses a commit that drops a guard")


if __name__ == "__main__":
    main()
