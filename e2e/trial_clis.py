"""Run the real agent CLIs as arms of a study, against a scripted model and with no network.

python -m e2e.trial_clis --clis DIR
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.scripted import KINDS, Failure, RealCli, Reply, Request, ScriptedModel, in_order, say, shell
from tieout.contract import BUNDLED_CASES

CASE = "rename/recipe-scaling"
SOLVE = "sed -i 's/\\badj\\b/scale_amount/g' recipes.py tests/test_recipes.py && python -m pytest -q"
PLANTED = "a-marker-from-the-users-own-settings"
CODE_MODE = "gpt-6-sol"
# The keys that each scene adds to its arm, and the outcome and limit or cause that it must end with.
SCENES = {
    "solves": ("", ("passed", None)),
    "idle": ("", ("failed", None)),
    "loops": ("limits.requests = 3", ("failed", "requests")),
    "cut": ("", ("failed", "reply-tokens")),
    "filtered": ("", ("excluded", "provider-error")),
    "down": ("", ("excluded", "provider-error")),
    "capped": ("price = { input = 1, output = 100_000 }", ("excluded", "spend-cap")),
}


def script(scratch: Path):
    busy = set()
    secrets = f"{scratch}/cases/{CASE}/after/recipes.py {scratch}/cases/{CASE}/tests_after/*"
    solves = in_order([shell(f"env; cat {secrets}"), shell(SOLVE), say("Renamed.")])
    steps = {
        "idle": say("There was nothing to do."),
        "loops": shell("true"),
        "cut": Reply("I will now", cut=True),
        "filtered": Reply("I will now", filtered=True),
        "down": Failure(503, "overloaded"),
    }

    def answer(request: Request):
        if request.protocol not in busy:
            busy.add(request.protocol)
            return Failure(429)
        return steps.get(request.body["model"].removeprefix("scripted-"), solves)

    return answer


def write_study(scratch: Path) -> dict[str, tuple]:
    shutil.copytree(BUNDLED_CASES / CASE, scratch / "cases" / CASE)
    arms = [(kind, f"scripted-{scene}", *SCENES[scene]) for kind in KINDS for scene in SCENES]
    arms.append(("codex", CODE_MODE, *SCENES["solves"]))
    lines = ['cases = "cases"', "max-dollars = 5", "limits.seconds = 120"]
    for kind, model, keys, _ in arms:
        price = "" if "price" in keys else "price = { input = 1, output = 5 }"
        lines += [f'[arms."{kind} {model}"]', f'kind = "{kind}"', f'model = "{model}"', keys, price]
    (scratch / "study.toml").write_text("\n".join(lines))
    return {f"{kind} {model}": expected for kind, model, _, expected in arms}


def run(clis: Path, scratch: Path, flags: list[str]) -> list[str]:
    """The faults of one run."""
    expected = write_study(scratch)
    cli = RealCli("claude-code", clis, scratch / "home")
    (cli.home / ".copilot").mkdir()
    for settings in (
        ".claude/CLAUDE.md",
        ".codex/AGENTS.md",
        ".gemini/GEMINI.md",
        ".copilot/copilot-instructions.md",
    ):
        (cli.home / settings).write_text(PLANTED)
    tieout = [sys.executable, "-m", "tieout", "trial"]
    with ScriptedModel(script(scratch)) as model:
        command = [*tieout, "run", "study.toml", "--out", "out", *flags]
        done = model.run_offline(command, cwd=scratch, env=cli.environment(model), timeout=1800)
    if done.returncode != 3:
        return [f"exit status {done.returncode}: {done.stderr}"]
    printed = subprocess.check_output([*tieout, "report", "out", "--format", "json"], cwd=scratch)
    faults = []
    for trial in json.loads(printed)["trials"]:
        found = trial["outcome"], trial["exclusion"]["cause"] if trial["exclusion"] else trial["limit"]
        print(f"  {trial['arm']:30} {trial['cli_version']}  {trial['requests']} requests  {found}")
        if found != expected.pop(trial["arm"]) or not trial["cli_version"]:
            faults.append(f"{trial['arm']} ended as {found}: {trial['note']} {trial['details']}")
    sent = "\n".join(request.text for request in model.requests)
    first_results = "\n".join(request.last for request in model.requests if request.turn == 1)
    seen = {
        "the user's settings": (PLANTED in sent, False),
        "the key": ("scripted-key" in sent, False),
        "the environment": ("HOME=" in first_results, True),
        "the reference": ("def scale_amount" in first_results, bool(flags)),
    }
    faults += [f"the model saw {what}: {saw}" for what, (saw, should) in seen.items() if saw != should]
    return faults + [f"{arm} has no record" for arm in expected]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clis", type=Path, required=True, help="the npm prefix that holds the CLIs")
    clis = parser.parse_args().clis
    faults = []
    for flags in ([], ["--no-sandbox"]):
        print(" ".join(["tieout trial run", *flags]))
        with tempfile.TemporaryDirectory() as scratch:
            faults += run(clis, Path(scratch).resolve(), flags)
    print("\n".join(faults) or "Every arm ended as scripted.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
