"""Self-contained HTML pages. Templates extend `base.html`, whose policy forbids outside requests."""

from typing import Any

import jinja2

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
