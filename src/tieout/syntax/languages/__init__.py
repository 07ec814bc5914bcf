"""The parsed languages. Each is one module with a `LANGUAGE`, loaded when a file first needs it."""

import importlib
from functools import cache

from tieout.filekinds import PARSED
from tieout.syntax.language import Language


@cache
def language_for(suffix: str) -> Language | None:
    name = PARSED.get(suffix)
    return importlib.import_module(f"{__name__}.{name}").LANGUAGE if name else None
