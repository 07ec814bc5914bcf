"""Self-contained HTML pages. Templates extend `base.html`, whose policy forbids outside requests."""

import json
from typing import Any

import jinja2
import msgspec

from tieout.reports.terminal import count, place


def render(template: str, **context: Any) -> str:
    """Render a file of `reports/templates`, escaping every value."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tieout.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(count=count, place=place)
    page = environment.get_template(template).render(**context)
    return page.encode("utf-8", "backslashreplace").decode()


def script_data(value: object) -> str:
    """JSON for a script element. With no `<` in it, no text that it holds can end the element."""
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":")).replace("<", "\\u003c")
