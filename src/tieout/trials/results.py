"""The results folder. A trial is done when its record exists, and a record appears in one step."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from msgspec.structs import replace

from tieout.config import parse_record
from tieout.errors import TieoutError
from tieout.files import locked, read_bytes, write_atomic, write_json
from tieout.trials.records import VERSION, Key, Manifest, Trial

T = TypeVar("T")


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.trials = folder / "trials"
        self.logs = folder / "logs"
        self.spend = folder / "spend.jsonl"
        self._manifest = folder / "study.json"

    def exists(self) -> bool:
        return self._manifest.exists()

    def manifest(self) -> Manifest:
        if not self.exists():
            raise TieoutError(
                f"{self.folder} holds no study.json; give the --out folder of `tieout trial run`"
            )
        return read_json(self._manifest, Manifest, "restore it, or run the study into a new folder")

    def admit(self, manifest: Manifest) -> Manifest:
        """The manifest that this folder would have with `manifest` run into it."""
        if not self.exists():
            return manifest
        trials = self.load()
        held = self.manifest()
        # An arm or a case with no result yet may still change: a mistyped model costs no new folder.
        counted = [trial for trial in trials if trial.outcome != "excluded"]
        arms, cases = {trial.arm for trial in counted}, {trial.case for trial in counted}
        held = replace(
            held,
            arms={name: arm for name, arm in held.arms.items() if name in arms},
            cases={name: case for name, case in held.cases.items() if name in cases},
            repeats=max((trial.repeat for trial in counted), default=1),
        )
        return join(manifest, held, f"the study and {self.folder}", "run it into a new folder")

    def begin(self, manifest: Manifest) -> None:
        write_json(self._manifest, self.admit(manifest))

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.folder / ".lock", f"another run is writing to {self.folder}; wait, or use another")

    def folder_of(self, key: Key) -> Path:
        return self.trials / _file_name(key.arm) / _file_name(key.case) / str(key.repeat)

    def save(self, trial: Trial, files: Mapping[str, bytes]) -> None:
        folder = self.folder_of(trial.key)
        for name, content in files.items():
            write_atomic(folder / name, content)
        write_json(folder / "trial.json", trial)

    def load(self) -> list[Trial]:
        remedy = "delete it and run the study again"
        return [read_json(file, Trial, remedy) for file in sorted(self.trials.glob("*/*/*/trial.json"))]


def _file_name(name: str) -> str:
    return quote(name, safe="/", errors="surrogateescape").replace("/", "+").replace(".", "%2E")


def read_json(path: Path, model: type[T], remedy: str) -> T:
    return parse_record(read_bytes(path), model, VERSION, str(path), remedy)


def join(first: Manifest, second: Manifest, who: str, remedy: str) -> Manifest:
    """One manifest for both, unless pooling their results would mix unlike things."""
    if first.oracle_version != second.oracle_version:
        versions = f"{first.oracle_version} and {second.oracle_version}"
        raise TieoutError(f"{who} have oracle versions {versions}, which are never pooled; {remedy}")
    changed = [f"arm '{name}'" for name, arm in first.arms.items() if second.arms.get(name, arm) != arm]
    changed += [
        f"case '{name}'" for name, case in first.cases.items() if second.cases.get(name, case) != case
    ]
    if changed:
        raise TieoutError(f"{who} differ in the {changed[0]}, so their results cannot be pooled; {remedy}")
    if len({case.stratum is None for case in (first.cases | second.cases).values()}) > 1:
        raise TieoutError(f"{who} mix refactoring and omission trials; {remedy}")
    repeats = max(first.repeats, second.repeats)
    return replace(first, repeats=repeats, arms=first.arms | second.arms, cases=first.cases | second.cases)


def merge(folders: Sequence[Path]) -> tuple[Manifest, list[Trial]]:
    """The trials of several shards, each once. A result beats an exclusion; then the first folder wins."""
    manifest = Results(folders[0]).manifest()
    found: dict[Key, Trial] = {}
    for results in map(Results, folders):
        remedy = "report them apart"
        manifest = join(manifest, results.manifest(), f"{folders[0]} and {results.folder}", remedy)
        for trial in results.load():
            _require_fit(trial, manifest, results)
            if trial.key not in found or (found[trial.key].exclusion and not trial.exclusion):
                found[trial.key] = trial
    return manifest, [found[key] for key in manifest.keys() if key in found]  # noqa: SIM118


def _require_fit(trial: Trial, manifest: Manifest, results: Results) -> None:
    """Records get copied between folders, so each must itself be of this study."""
    arm, case = manifest.arms.get(trial.arm), manifest.cases.get(trial.case)
    if trial.exclusion or not (arm and case):
        return
    pairs = {
        "oracle version": (trial.oracle_version, manifest.oracle_version),
        "arm": (trial.arm_hash, arm.hash),
        "case": (trial.case_hash, case.hash),
    }
    for what, (its, ours) in pairs.items():
        if its != ours:
            where = results.folder_of(trial.key)
            raise TieoutError(
                f"{where} comes from another {what} than its study, and is never pooled; remove it"
            )
