"""What a hook says: to the agent, what to do; to the user, what was let through."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tieout.evidence import Finding, Unread
from tieout.reports.terminal import count, place, plain

if TYPE_CHECKING:
    from tieout.checking.result import Result
    from tieout.claims.model import Claim

_IN_FULL = 5
_LINES = 4
_WIDTH = 300
_TEXTS = {"commit": "commit", "pr": "pull request", "comment": "comment"}


def block(flags: Sequence["Claim"], alarms: Sequence[Finding], *, may_waive: bool, base: str) -> str:
    lines = [f"tieout found {count(len(flags) + len(alarms), 'problem')} to settle before you finish."]
    lines += [f"- {_claim(claim)} {_fit(claim.advice)}" for claim in flags[:_IN_FULL]]
    lines += [line for alarm in alarms[:_IN_FULL] for line in _alarm(alarm)]
    if len(alarms) > _IN_FULL:
        lines.append(f"- {count(len(alarms) - _IN_FULL, 'more alarm')}: run `tieout check {base[:12]}`.")
    if alarms and may_waive:
        lines.append(
            f'To waive one that is meant, add `"{alarms[0].id}" = "your reason"` under `[waivers]` in'
            " tieout-waivers.toml at the repository's root. The user will see the reason."
        )
    elif alarms:
        lines.append(
            "This project does not let a change waive its own findings. If one is meant, tell the user why."
        )
    return "\n".join(lines)


def refusal(flags: Sequence["Claim"]) -> str:
    lines = [f"tieout held back this {_TEXTS.get(flags[0].where, 'text')}; nothing in the command was run."]
    lines += [f"- {_claim(claim)} {_fit(claim.advice)}" for claim in flags[:_IN_FULL]]
    return "\n".join([*lines, "Do that first, or make the text say what is true."])


def let_through(flags: Sequence["Claim"], alarms: Sequence[Finding]) -> str:
    found = [*map(_claim, flags), *(f"{_fit(alarm.message)} ({_where(alarm)})" for alarm in alarms)]
    return _listed(f"the agent goes on with {count(len(found), 'problem')} open:", found)


def in_worktree(root: str, text: str) -> str:
    return f"In the worktree {_fit(root)}, {text}"


def reviewed(result: "Result") -> list[str]:
    """What a review leaves in doubt, and each alarm that its reader cleared."""
    from tieout.reports.check.summary import account

    last, cleared = result.examined[-1], [(f, f.account) for f in result.findings if f.account]
    said = [f"{_fit(f.message)} ({_where(f)}): {_fit(account(given))}" for f, given in cleared]
    return [
        *([f"the review is unknown: {_fit(last.detail)}"] if last.verdict == "unknown" else []),
        *([_listed(f"a reviewer accounts for {count(len(said), 'alarm')}:", said)] if said else []),
    ]


def waived_and_unread(waived: Sequence[Finding], unread: Sequence[Unread]) -> list[str]:
    reasons = [f"{_fit(f.message)} ({_where(f)}): {_fit(f.waiver.reason)}" for f in waived if f.waiver]
    files = [_fit(f"{each.path}: {each.reason}") for each in unread]
    return [
        *([_listed(f"{count(len(reasons), 'finding')} waived:", reasons, 3 * _IN_FULL)] if reasons else []),
        *([_listed(f"{count(len(files), 'changed file')} could not be checked:", files)] if files else []),
    ]


def _listed(title: str, items: Sequence[str], most: int = _IN_FULL) -> str:
    more = [f"and {len(items) - most:,} more; `tieout check` lists them"] if len(items) > most else []
    return "\n- ".join([title, *items[:most], *more])


def _fit(text: str) -> str:
    shown = plain(text)
    return shown if len(shown) <= _WIDTH else shown[: _WIDTH - 3] + "..."


def _claim(claim: "Claim") -> str:
    return f'The claim "{_fit(claim.quote)}" is {claim.verdict}: {_fit(claim.why).rstrip(".")}.'


def _where(finding: Finding) -> str:
    spans = (("was", finding.before), ("see", finding.after))
    return ", ".join([*(f"{word} {_fit(place(span))}" for word, span in spans if span), f"id {finding.id}"])


def _alarm(finding: Finding) -> Iterator[str]:
    yield f"- {_fit(finding.message)} ({_where(finding)}). {_fit(finding.advice)}"
    if finding.before_source:
        lines = textwrap.dedent(finding.before_source).split("\n")[:_LINES]
        yield from (f"    {plain(line)[:160]}" for line in lines)
