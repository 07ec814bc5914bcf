"""Where a spec stands, as text, JSON or a page."""
