"""A fixture's tests, with and without the hidden ones, run by the contract oracle's behavior stage."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from tieout.contract.model import Candidate, Case, Runner, Tests, Validator
from tieout.contract.result import Check, conclude
from tieout.contract.snapshot import Files, Snapshot
from tieout.contract.stages import behavior
from tieout.trials.subject import links_to, readable_for

SECONDS = 900
# The copy comes first, or an editable install would have the tests run on the user's own tree.
ENVIRONMENT = {"PYTHONPATH": os.pathsep.join([".", "src"])}


class Suite:
    """With a runner, the tests that pass on `reference` must really run. Without, the status decides."""

    def __init__(
        self,
        command: str,
        runner: Runner | None,
        reference: Files,
        hidden: Files,
        dependencies: Mapping[str, Path],
        home: Path,
    ) -> None:
        self._links = links_to(dependencies)
        words = tuple(shlex.split(command)) if runner == "pytest" else ("sh", "-c", command)

        def case(held_out: Files) -> Case:
            tests = (
                Tests(words=words, runner=runner, held_out=held_out)
                if runner
                else Validator(words=words, held_out=held_out)
            )
            return Case(
                name=home.name,
                path=home / "fixture.json",
                instruction="",
                start=Snapshot({**self._links, **reference}, "the clean tree"),
                digests={},
                shape=(),
                allowed_files=(),
                behavior=(tests,),
                seconds=SECONDS,
                readable=tuple(map(str, readable_for(dependencies))),
                environment=ENVIRONMENT,
            )

        self._visible = case({})
        self._whole = case(hidden) if hidden else self._visible

    def visible(self, files: Files) -> Check:
        return self._run(self._visible, files)

    def whole(self, files: Files) -> Check:
        return self._run(self._whole, files)

    def _run(self, case: Case, files: Files) -> Check:
        checks = behavior.check(case, Candidate(case.name, {**self._links, **files}))
        passed = conclude(checks)
        first = next(check for check in checks if check.passed == passed)
        said = first.output.strip().rpartition("\n")[2]
        return Check(passed, f"{first.message} ({said})" if said and not passed else first.message)
