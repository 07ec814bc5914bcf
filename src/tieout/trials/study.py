"""A study file: cases or fixtures, arms, repeats, and the limits that they run under."""

import itertools
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from tieout.config import require_version
from tieout.errors import TieoutError, nearest
from tieout.files import convert, parse_toml, read_bytes

VERSION = 1
BUNDLED = Path(__file__).parents[1] / "bundled"
_FACTORS = ("authorship", "presentation", "lever")

Count = Annotated[int, Meta(ge=1)]
Dollars = Annotated[float, Meta(ge=0, le=1e9)]
Authorship = Literal["own", "teammate"]
Presentation = Literal["turns", "quoted"]
Lever = Literal["none", "compare", "split", "report"]


class Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="kebab"):
    pass


class Limits(Table, frozen=True):
    """What one trial may use."""

    requests: Count = 150
    tool_calls: Count = 300
    tokens: Count = 2_000_000
    reply_tokens: Count = 8192
    seconds: Annotated[float, Meta(gt=0, le=1e7)] = 1800.0


class Price(Table, frozen=True):
    """Dollars per million tokens."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class Arm(Table, frozen=True, kw_only=True, tag_field="kind"):
    limits: Limits = field(default_factory=Limits)


class CommandArm(Arm, frozen=True, kw_only=True, tag="command"):
    command: Annotated[tuple[str, ...], Meta(min_length=1)]
    readable: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    """Variables that it gets from the user's environment."""
    network: bool = False


class RopeArm(Arm, frozen=True, kw_only=True, tag="rope"):
    specs: str = "bundled:studies/rope-specs.toml"


class PersonArm(Arm, frozen=True, kw_only=True, tag="person"):
    pass


class PaidArm(Arm, frozen=True, kw_only=True):
    model: str
    base_url: str | None = None
    price: Price | None = None
    skill: str | None = None
    """A file, or a folder with a file for each refactoring."""


class ClaudeCodeArm(PaidArm, frozen=True, kw_only=True, tag="claude-code"):
    pass


class CodexArm(PaidArm, frozen=True, kw_only=True, tag="codex"):
    pass


class GeminiArm(PaidArm, frozen=True, kw_only=True, tag="gemini"):
    pass


class CopilotArm(PaidArm, frozen=True, kw_only=True, tag="copilot"):
    pass


class ModelArm(PaidArm, frozen=True, kw_only=True):
    provider: str | None = None
    """The one OpenRouter provider that may answer."""
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh"] | None = None


class OneShotArm(ModelArm, frozen=True, kw_only=True, tag="one-shot"):
    pass


class ToolsArm(ModelArm, frozen=True, kw_only=True, tag="tools"):
    pass


class ReviewArm(ModelArm, frozen=True, kw_only=True, tag="review"):
    authorship: Authorship = "own"
    presentation: Presentation = "turns"
    lever: Lever = "none"


class BotArm(CommandArm, frozen=True, kw_only=True, tag="bot"):
    pass


class CommandReaderArm(CommandArm, frozen=True, kw_only=True, tag="tieout-review"):
    pass


class PresetReaderArm(PaidArm, frozen=True, kw_only=True, tag="tieout-review"):
    agent: Literal["claude-code", "codex", "gemini", "copilot"]


_REVIEWERS = (ReviewArm, BotArm, PresetReaderArm)
_CLI_ARMS = (ClaudeCodeArm, CodexArm, GeminiArm, CopilotArm)
ARMS: dict[str, type[Arm]] = {
    str(arm.__struct_config__.tag): arm
    for arm in (CommandArm, OneShotArm, ToolsArm, *_CLI_ARMS, RopeArm, PersonArm, *_REVIEWERS)
}


class Settings(Table, frozen=True):
    version: int = VERSION
    cases: str | tuple[str, ...] = ()
    fixtures: str | tuple[str, ...] = ()
    repeats: Annotated[int, Meta(ge=1, le=100_000)] = 1
    concurrency: Annotated[int, Meta(ge=1, le=1000)] = 4
    max_dollars: Dollars | None = None
    sandbox: Literal["bubblewrap", "docker", "k8s"] = "bubblewrap"
    sandbox_config: str | None = None
    limits: dict[str, Any] = {}
    arms: dict[str, Any] = {}


class Study(Struct, frozen=True):
    path: Path
    settings: Settings
    arms: dict[str, Arm]

    def locate(self, name: str) -> Path:
        return locate(name, self.path.parent)

    def sources(self) -> list[Path]:
        """Where the cases or the fixtures lie."""
        named = self.settings.cases or self.settings.fixtures
        return [self.locate(name) for name in ([named] if isinstance(named, str) else named)]


def locate(name: str, folder: Path) -> Path:
    """A path from `folder`; `bundled:NAME` is one that ships with tieout."""
    if "\0" in name:
        raise TieoutError(f"the path {name!r} holds a null character; remove it")
    if name.startswith("bundled:"):
        return BUNDLED / name.removeprefix("bundled:")
    return (folder / Path(name).expanduser()).resolve()


def kind_of(arm: Arm) -> str:
    return str(arm.__struct_config__.tag)


def load_study(name: str) -> Study:
    path = locate(name, Path.cwd())
    table = parse_toml(read_bytes(path), name)
    require_version(table, VERSION, name)
    settings = convert(table, Settings, name)
    convert(settings.limits, Limits, f"{name}, [limits]")
    if bool(settings.cases) == bool(settings.fixtures):
        raise TieoutError(f"{name} needs either 'cases' or 'fixtures'; add one, such as cases = \"cases\"")
    if not settings.arms:
        raise TieoutError(f'{name} has no arm; add one, such as [arms.mine] with command = ["./agent"]')
    arms: dict[str, Arm] = {}
    for label in settings.arms:
        where = f"{name}, [arms.{label}]"
        for title, keys in _cross(label, _inherit(settings, [label], where), where):
            if title in arms or not title:
                raise TieoutError(f"{where}: the name '{title}' is empty or taken; rename the arm")
            arms[title] = _arm(keys, settings, where)
    return Study(path, settings, arms)


def _inherit(settings: Settings, chain: list[str], where: str) -> dict[str, Any]:
    """The keys of the last arm of `chain`, over those of the arm that it is `like`."""
    keys = dict(convert(settings.arms[chain[-1]], dict[str, Any], where))
    parent = keys.pop("like", None)
    if parent is None:
        inherited = {"limits": settings.limits}
    elif not isinstance(parent, str) or parent not in settings.arms:
        raise TieoutError(f"{where}: 'like' names no arm; {nearest(str(parent), settings.arms)}")
    elif parent in chain:
        raise TieoutError(f"{where}: 'like' leads round in a circle; spell one of the arms out")
    else:
        inherited = _inherit(settings, [*chain, parent], where)
    limits = convert(keys.get("limits", {}), dict[str, Any], f"{where}, limits")
    return inherited | keys | {"limits": inherited["limits"] | limits}


def _cross(label: str, keys: dict[str, Any], where: str) -> list[tuple[str, dict[str, Any]]]:
    """One arm for each combination of the factors that are given as lists."""
    listed = {factor: keys[factor] for factor in _FACTORS if isinstance(keys.get(factor), list)}
    if empty := [factor for factor, levels in listed.items() if not levels]:
        raise TieoutError(f"{where}: '{empty[0]}' is an empty list; give a value or remove the key")
    return [
        ("/".join([label, *map(str, levels)]), keys | dict(zip(listed, levels, strict=True)))
        for levels in itertools.product(*listed.values())
    ]


def _arm(keys: dict[str, Any], settings: Settings, where: str) -> Arm:
    if keys.keys().isdisjoint(("kind", "command", "model")) and not _unknown(keys):
        raise TieoutError(f"{where}: nothing says what to run; add 'command', 'model' or 'kind'")
    implied = "tools" if "model" in keys else "command"
    implied = ("bot" if "command" in keys else "review") if settings.fixtures else implied
    kind = keys.get("kind", implied)
    if not isinstance(kind, str) or kind not in ARMS:
        raise TieoutError(f"{where}: unknown kind '{kind}'; {nearest(str(kind), ARMS)}")
    if (ARMS[kind] in _REVIEWERS) != bool(settings.fixtures):
        needed = "cases" if settings.fixtures else "fixtures"
        raise TieoutError(f"{where}: a {kind} arm needs a study with '{needed}'; move it to one")
    if isinstance(keys.get("command"), str):
        raise TieoutError(f'{where}: \'command\' is a list of words; write command = ["sh", "-c", "..."]')
    model = CommandReaderArm if kind == "tieout-review" and "command" in keys else ARMS[kind]
    arm = convert(keys | {"kind": kind}, model, where)
    if isinstance(arm, PaidArm) and arm.price is None and settings.max_dollars is not None:
        example = "price = { input = 3, output = 15 }"
        raise TieoutError(f"{where}: max-dollars needs the model's price per million tokens; add {example}")
    if isinstance(arm, ModelArm) and arm.provider and not arm.model.startswith("openrouter/"):
        raise TieoutError(f"{where}: 'provider' pins an OpenRouter provider; use a model 'openrouter/...'")
    return arm


def _unknown(keys: dict[str, Any]) -> set[str]:
    """Keys that no kind of arm has: a misspelling, which `convert` explains better."""
    return keys.keys() - {key for arm in ARMS.values() for key in arm.__struct_encode_fields__}
