"""Words without which a text holds no claim. A search for them costs less than importing the parser."""

_CLAIMS = ("pass", "green", "clean", "succe", "happy", "✅", "✓", "✔", "☑", "[x]")
_VERBS = ("compil", "build", "built", "checks", "linted", "done", "fixed", "complete", "finished", "works")
_NONE = ("no ", "0 ", "zero ", "without ")
_FAULTS = ("error", "issue", "warning", "fail", "broken", "violation", "problem", "finding")
_SPEAKING_TOOLS = (b'"SendUserMessage"', b'"SubagentHandback"')
_TAIL = 1 << 17


def may_claim(text: str) -> bool:
    lower = text.lower()
    if any(cue in lower for cue in _CLAIMS + _VERBS):
        return True
    if any(cue in lower for cue in _NONE) and any(cue in lower for cue in _FAULTS):
        return True
    return "ok" in lower and "ok" in "".join(c if c.isalpha() else " " for c in lower).split()


def may_post(command: str) -> bool:
    return any(word in command for word in ("commit", "gh ", "glab "))


def may_speak_by_tool(log: str) -> bool:
    """Claude Code leaves what an agent says through these tools out of `last_assistant_message`."""
    try:
        with open(log, "rb") as file:
            file.seek(max(file.seek(0, 2) - _TAIL, 0))
            end = file.read()
    except OSError:
        return False
    return any(name in end for name in _SPEAKING_TOOLS)
