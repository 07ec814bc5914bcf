"""For hooks: judge what an agent is saying now.

A hook starts on every turn, so the engine is imported only once a text is seen to hold a claim.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tieout.claims.model import Claim


def judge_turn(
    log: Path, last_message: str | None = None, config: Mapping[str, Any] | None = None
) -> list[Claim]:
    """The claims with which the agent ends its turn, whatever their verdicts.

    Those are the claims of its last message, which is read from the log if it is not given.
    Claims from earlier in the turn were true or false of earlier code, and are left to the audit.
    """
    if last_message is not None:
        from tieout.claims import prose

        if not (prose.statements(last_message) or prose.says_done(last_message)):
            return []
    from tieout.claims import tail

    return tail.judge_last_message(log, last_message, config)


def judge_command(log: Path, command: str, cwd: Path, config: Mapping[str, Any] | None = None) -> list[Claim]:
    """The claims that a shell command is about to post, against the log so far."""
    if not any(word in command for word in ("commit", "gh ", "glab ")):
        return []
    from tieout.claims import tail

    return tail.judge_next_command(log, command, cwd, config)
