"""Run all five phases of `tieout spec` through the real agent CLIs, against a scripted model.

python -m e2e.spec_clis --clis DIR
"""

import argparse
import json
import shlex
import sys
import tempfile
from pathlib import Path

from tests.scripted import KINDS, RealCli, ScriptedModel, say, shell
from tieout.review import prompts
from tieout.spec import example

# The first line of each prompt tells the model which role it has.
OPENINGS = {text.partition("\n")[0]: role for role, text in prompts.load("spec", {}).items()}


def model_of(scratch: Path, *, is_blind: bool):
    """A model that does each job by running the example's script through the CLI's own shell tool."""

    def step(request):
        if request.turn:
            return say("Done.")
        [(opening, role)] = [pair for pair in OPENINGS.items() if pair[0] in request.text]
        if is_blind:
            return shell("""echo '{"findings": []}' > "$TIEOUT_OUT" """)
        prompt = scratch / "prompt"
        prompt.write_text(request.text[request.text.index(opening) :])
        script = shlex.join([sys.executable, str(example.EXAMPLE / "scripted_agent.py")])
        return shell(f'test "$TIEOUT_ROLE" = {role} && {script} < {prompt}')

    return ScriptedModel(step)


def run(kind: str, clis: Path, scratch: Path) -> None:
    spec = example.set_up(scratch / "library")
    cli = RealCli(kind, clis, scratch / "home")

    def phase(name: str, *args: str, is_blind: bool = False) -> dict:
        command = [
            sys.executable,
            "-m",
            "tieout",
            "spec",
            name,
            spec,
            *args,
            "--agent",
            kind,
            "--format",
            "json",
        ]
        with model_of(scratch, is_blind=is_blind) as model:
            done = model.run_offline(command, cwd=spec.parent, env=cli.environment(model), timeout=900)
        assert done.returncode == (3 if is_blind else 0), done.stderr + done.stdout
        report = json.loads(done.stdout)
        print(f"{kind} {name}: {report['message']}", flush=True)
        return report

    phase("draft", example.INTENT)
    for name in ("refine", "freeze", "build"):
        phase(name)
    verified = phase("verify")["runs"][-1]
    assert [(len(each["findings"]), each["found"]) for each in verified["passes"]] == [(1, 3), (0, 3), (0, 3)]
    assert verified["tokens"] and (verified["dollars"] is not None) == (kind == "claude-code")
    assert (spec.parent / "loans.py").read_text() == (example.EXAMPLE / "solution" / "loans.py").read_text()
    assert phase("verify", is_blind=True)["reason"] == "blind"
    assert kind in ("gemini", "copilot") or cli.logs() == [], "a session was saved"
    print(f"{kind} {verified['passes'][0]['calls'][0]['version']}: ok")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clis", type=Path, required=True, help="the npm prefix that holds the CLIs")
    parser.add_argument("--agents", nargs="+", choices=KINDS, default=KINDS)
    args = parser.parse_args()
    for kind in args.agents:
        with tempfile.TemporaryDirectory() as scratch:
            run(kind, args.clis, Path(scratch).resolve())


if __name__ == "__main__":
    main()
