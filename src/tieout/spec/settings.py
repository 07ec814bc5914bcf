"""The `spec` table of the config."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from tieout import config
from tieout.errors import TieoutError
from tieout.files import convert

Count = Annotated[int, Meta(ge=1)]
Amount = Annotated[float, Meta(gt=0)]


class Rule(Struct, frozen=True, kw_only=True, rename="kebab"):
    """When verification may stop. It is frozen with the spec, so that it cannot be bent to the results."""

    clean_passes: Count = 2
    faults: Count = 3
    """The most that are planted in a round."""
    build: str | None = None
    test: str | None = None
    auditor: str | None = None


class Settings(Rule, frozen=True, kw_only=True, forbid_unknown_fields=True):
    agent: str | None = None
    prompts: str | None = None
    """A folder of prompts that replace the bundled ones, as a path from the root."""
    pass_seconds: Amount = 1800
    # Each cap holds for one run of a phase, however often that run is interrupted.
    max_passes: Count = 20
    max_minutes: Amount = 240
    max_dollars: Amount = 50
    max_tokens: Count = 100_000_000

    @property
    def rule(self) -> Rule:
        return Rule(**{name: getattr(self, name) for name in Rule.__struct_fields__})


def load(root: Path) -> Settings:
    name = "the table 'spec' of the config"
    settings = convert(config.load_nearest(root).spec, Settings, name)
    if settings.clean_passes > settings.max_passes:
        raise TieoutError(f"{name}: 'clean-passes' is above 'max-passes'; raise the cap")
    for key in ("build", "test"):
        if (command := getattr(settings, key)) is not None and not command.strip():
            raise TieoutError(f"{name}: '{key}' is empty; give a command, or leave the key out")
    return settings
