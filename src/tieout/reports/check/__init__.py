"""The formats of `tieout check`. Each module has `render(result, everything) -> str`."""

FORMATS = ("text", "json", "markdown", "sarif", "html")
