"""The formats of `tieout history`. Each module has `render(history) -> str`."""
