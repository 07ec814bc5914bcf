"""Words without which a text holds no claim. A search for them costs less than importing the parser."""

_CLAIMS = ("pass", "green", "clean", "succe", "happy", "✅", "✓", "✔", "☑", "[x]")
_VERBS = ("compil", "build", "built", "checks", "linted", "done", "fixed", "complete", "finished", "works")
_NONE = ("no ", "0 ", "zero ", "without ")
_FAULTS = ("error", "issue", "warning", "fail", "broken", "violation", "problem", "finding")


def may_claim(text: str) -> bool:
    lower = text.lower()
    if any(cue in lower for cue in _CLAIMS + _VERBS):
        return True
    if any(cue in lower for cue in _NONE) and any(cue in lower for cue in _FAULTS):
        return True
    return "ok" in lower and "ok" in "".join(c if c.isalpha() else " " for c in lower).split()


def may_post(command: str) -> bool:
    return any(word in command for word in ("commit", "gh ", "glab "))
