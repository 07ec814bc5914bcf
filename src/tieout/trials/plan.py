"""What a run will do, worked out and checked before anything is spent."""

import hashlib
import importlib.util
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tieout import sandbox
from tieout.contract import ORACLE_VERSION
from tieout.errors import TieoutError
from tieout.trees import Tree
from tieout.trials.arms import PLAYERS
from tieout.trials.arms.player import Player, Setting
from tieout.trials.budget import spent_so_far
from tieout.trials.cases import load_cases
from tieout.trials.omission.fixture import load_fixtures
from tieout.trials.records import ArmEntry, CaseEntry, Key, Manifest
from tieout.trials.results import Results
from tieout.trials.study import BUNDLED, PaidArm, Study, kind_of
from tieout.trials.subject import Subject

# These say where an arm's files lie and what it costs, not what it does.
_INCIDENTAL = ("price", "skill", "specs", "readable")


class Shard(NamedTuple):
    number: int = 1
    of: int = 1

    def __str__(self) -> str:
        return f"{self.number}/{self.of}" if self.of > 1 else ""


class ArmEstimate(NamedTuple):
    name: str
    kind: str
    trials: int
    most: float | None


class Estimate(NamedTuple):
    """What a dry run prints."""

    cases: int
    repeats: int
    done: int
    arms: list[ArmEstimate]
    cap_left: float | None


@dataclass
class Plan:
    study: Study
    subjects: dict[str, Subject]
    players: dict[str, Player[Any]]
    setting: Setting
    results: Results | None
    shard: Shard

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest(
            name=self.study.path.stem,
            oracle_version=ORACLE_VERSION,
            repeats=self.study.settings.repeats,
            arms={name: _entry(player) for name, player in self.players.items()},
            cases={
                name: CaseEntry(each.hash, each.stratum, each.size) for name, each in self.subjects.items()
            },
        )

    @property
    def cap(self) -> float | None:
        """Shards cannot ask each other, so each keeps to an equal share."""
        whole = self.study.settings.max_dollars
        return None if whole is None else whole / self.shard.of

    def keys(self) -> list[Key]:
        """This shard's trials. The arms of one case and repeat stay together, on one machine."""
        every, width = self.manifest.keys(), len(self.players)
        return [
            key for index, key in enumerate(every) if index // width % self.shard.of == self.shard.number - 1
        ]

    def pending(self) -> list[Key]:
        """An excluded trial has no result yet, so it is tried again."""
        if self.results is None:
            return self.keys()
        self.results.admit(self.manifest)
        done = {trial.key for trial in self.results.load() if trial.outcome != "excluded"}
        return [key for key in self.keys() if key not in done]

    def prepare(self) -> None:
        """Refuse now what would otherwise fail once money is spent."""
        pending = self.pending()
        for name in dict.fromkeys(key.arm for key in pending):
            self.players[name].connect()
        for case in dict.fromkeys(
            key.case for key in pending if isinstance(self.players[key.arm].arm, PaidArm)
        ):
            self.subjects[case].require_passable()

    def estimate(self) -> Estimate:
        pending, arms = self.pending(), []
        for name, player in self.players.items():
            most = {case: player.most(subject) for case, subject in self.subjects.items()}
            costs = [most[key.case] for key in pending if key.arm == name]
            total = None if None in costs else sum(cost or 0.0 for cost in costs)
            arms.append(ArmEstimate(name, kind_of(player.arm), len(costs), total))
        spent = spent_so_far(self.results.spend, str(self.shard)) if self.results else 0.0
        left = None if self.cap is None else max(self.cap - spent, 0.0)
        return Estimate(
            len(self.subjects), self.study.settings.repeats, len(self.keys()) - len(pending), arms, left
        )

    def require_sandbox(self) -> None:
        kind = self.study.settings.sandbox
        exposed = [player for player in self.players.values() if player.needs_sandbox]
        if kind != "bubblewrap":
            _require_container(kind)
        exposed = [player for player in exposed if kind == "bubblewrap" or not player.in_container]
        if exposed and (problem := sandbox.bubblewrap_problem()):
            raise TieoutError(
                f"the arm '{exposed[0].name}' could read your keys and the hidden tests, since {problem}, "
                "or accept that with --no-sandbox"
            )


def make_plan(
    study: Study,
    out: Path | None,
    shard: Shard,
    check_report: Callable[[Tree, Tree], str],
    say: Callable[[str], None],
) -> Plan:
    load = load_fixtures if study.settings.fixtures else load_cases
    subjects: dict[str, Subject] = {}
    for subject in (subject for source in study.sources() for subject in load(source)):
        if subjects.setdefault(subject.id, subject) is not subject:
            raise TieoutError(f"{study.path.name} holds '{subject.id}' twice; list it once, or rename one")
    secrets = [path.resolve() for subject in subjects.values() for path in subject.secrets]
    secrets.append(BUNDLED.resolve())
    results = Results(out.resolve()) if out else None
    if results:
        if any(results.folder.is_relative_to(secret) for secret in secrets):
            raise TieoutError(f"{out} lies inside a case, which it would change; give --out another folder")
        secrets += [results.trials, results.logs]  # An earlier trial's diff is as good as a reference.
    setting = Setting(study, list(subjects.values()), secrets, check_report, say)
    players = {name: PLAYERS[kind_of(arm)](name, arm, setting) for name, arm in study.arms.items()}
    if (config := study.settings.sandbox_config) and not study.locate(config).is_file():
        raise TieoutError(f"{study.path.name}: the sandbox-config '{config}' is not a file; correct the path")
    return Plan(study, subjects, players, setting, results, shard)


def require_extra() -> None:
    for module in ("inspect_ai", "pytest"):
        if importlib.util.find_spec(module) is None:
            raise TieoutError(
                f"running a study needs {module}; install the extra: pip install 'tieout[trials]'"
            )


def _require_container(kind: str) -> None:
    if kind == "docker" and not shutil.which("docker"):
        raise TieoutError("the study asks for the docker sandbox, and docker is not on PATH; install it")
    if kind == "k8s" and importlib.util.find_spec("k8s_sandbox") is None:
        raise TieoutError("the study asks for the k8s sandbox; run `pip install inspect-k8s-sandbox`")


def _entry(player: Player[Any]) -> ArmEntry:
    keys = {key: value for key, value in msgspec.to_builtins(player.arm).items() if key not in _INCIDENTAL}
    digest = hashlib.sha256(json.dumps([keys, player.inputs], sort_keys=True).encode()).hexdigest()
    return ArmEntry(kind_of(player.arm), digest, keys.get("model"))
