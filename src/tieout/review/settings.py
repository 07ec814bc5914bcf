"""The `review` table of the config."""

from typing import Annotated

from msgspec import Meta, Struct

from tieout.config import Config
from tieout.files import convert

Count = Annotated[int, Meta(ge=1)]
Amount = Annotated[float, Meta(gt=0)]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="kebab"):
    agent: str | None = None
    """The reader, where none is named."""
    prompts: str | None = None
    """A folder of prompts that replace the bundled ones, as a path from the root."""
    part_bytes: Annotated[int, Meta(ge=2000)] = 75_000
    """The most diff that one reader is given, with its alarms."""
    jobs: Count = 4
    call_seconds: Amount = 900
    max_calls: Count = 20
    max_minutes: Amount = 60
    max_dollars: Amount = 20
    max_tokens: Count = 50_000_000


def load(config: Config) -> Settings:
    return convert(config.review, Settings, "the table 'review' of the config")
