"""Put a decision into words, saying only what is so."""

import re

from tieout.change.identity import Ids
from tieout.evidence import Finding, Span
from tieout.ledger.account import Account, Place, cut
from tieout.ledger.causes import Cause
from tieout.ledger.decide import Decision
from tieout.ledger.features import Context
from tieout.syntax.source import MODULE

_ADVICE = {
    "dropped": "Restore it, or waive it if it went on purpose.",
    "changed": "Change it back, or waive it if the new behaviour is meant.",
    "bypassed": "Run it on the new path too, or waive it if that path does not need it.",
    "retired": "Nothing, if the feature was meant to go.",
}
_AFTER_LINES = 5
_MOST_RELATED = 50
_SHOWN_FROM = 30
_NEGATION = re.compile(rb"(\bnot |(?<![\w!])!)\Z")


class Explainer:
    def __init__(self, context: Context) -> None:
        self._context, self._ids = context, Ids()

    def finding(self, decision: Decision) -> Finding:
        cause, lead = decision.cause, decision.lead
        place = cause.around(lead)
        before, near = place.span, lead.after or (lead.near if "deleted" not in lead.signs else None)
        after = _brief(near.span) if near else None
        related = dict.fromkeys(
            each.before.span for each in cause.accounts[:_MOST_RELATED] if not place.holds(each.before)
        )
        return Finding(
            id=self._ids(*(part for each in cause.accounts for part in _identity(each))),
            rule=f"check-{lead.status}",
            severity=decision.severity,
            message=_message(cause, lead),
            before=before,
            after=after,
            why=self._why(cause, lead),
            advice=_ADVICE[lead.status],
            before_source=place.file.excerpt(before),
            after_source=near.file.excerpt(after) if near and after else "",
            related=tuple(related),
        )

    def _why(self, cause: Cause, lead: Account) -> str:
        likeness = "; `after` shows a likeness" if lead.status == "changed" else ""
        said = [lead.reason or f"The new code has nothing equal to it{likeness}"]
        if self._context.has_placeholder(lead):
            said.append("a new comment says that code is unchanged, in the place of that code")
        if lead.restated == 1:
            said.append("new code there has its words, so it may survive in another form")
        closed, others = self._context.others(lead, cause)
        if others > 1 and "by lines" not in lead.signs and "copied" not in lead.signs:
            said.append(f"{closed} of the {others} other items there are unchanged")
        if "by lines" in lead.signs:
            said.append("this code is compared by lines")
        return "; ".join(said) + "."


def _identity(account: Account) -> tuple[str, ...]:
    """All that a waiver accepts. A larger loss has another id."""
    after = account.after.text if account.after and {"altered", "reversed"} & account.signs else ""
    texts = ("".join(each.split()) for each in (account.before.text, after, *account.setting))
    return account.before.file.path, account.before.function, account.status, *texts


def _brief(span: Span) -> Span:
    return Span(span.path, span.line, min(span.end_line, span.line + _AFTER_LINES - 1))


def _where(account: Account) -> str:
    place = account.before
    is_at_top = place.function in ("", MODULE) or (
        account.kind == "declaration" and "." not in place.function
    )
    return place.file.path if is_at_top else place.function


def _message(cause: Cause, lead: Account) -> str:
    where, count = _where(lead), len(cause.accounts)
    items = f"{count:,} item{'s' * (count != 1)}"
    quoted = f"`{cut(_with_negation(lead.before))}`"
    if "file deleted" in lead.signs:
        return f"{lead.before.file.path} is deleted, with {items} that nothing replaces, such as {quoted}"
    if "deleted" in lead.signs and cause.repeats < 3:
        return f"{lead.whole.function if lead.whole else where} is deleted, with {items}, such as {quoted}"
    more = f", and likewise in {cause.repeats - 1} more places" if cause.repeats > 2 else ""
    what = f"The {lead.kind} {quoted}"
    if lead.status == "bypassed":
        return f"{what} in {where} is bypassed{more}"
    if lead.status != "changed":
        return f"{what} is gone from {where}{more}"
    if lead.after is None or lead.after.text == lead.before.text:
        return f"{what} in {where} {_how(lead)}{more}"
    was, now = _with_negation(lead.before), _with_negation(lead.after)
    same = next(
        (at for at, (a, b) in enumerate(zip(was, now, strict=False)) if a != b), min(len(was), len(now))
    )
    if same > 2 * _SHOWN_FROM:  # Both quotes are cut so that they show where they differ.
        was, now = (f"...{text[same - _SHOWN_FROM :]}" for text in (was, now))
    if "altered" not in lead.signs and "reversed" not in lead.signs:
        return f"{what} in {where} {_how(lead)}{more}"
    return f"The {lead.kind} `{cut(was)}` in {where} became `{cut(now)}`{more}"


def _with_negation(place: Place) -> str:
    """`len(a) == 0` became `not a`. Without the `not`, that would read as the opposite."""
    found = _NEGATION.search(place.file.source, max(0, place.start - 5), place.start)
    return (place._replace(start=found.start()) if found else place).text


def quotes(message: str, text: str) -> bool:
    """Whether a finding's message quotes this item, with or without its negation."""
    return any(f"`{negation}{text}`" in message for negation in ("", "not ", "!"))


def _how(lead: Account) -> str:
    if "optional" in lead.signs:
        return "became an optional access"
    if "altered" in lead.signs:
        return "reads as it did, but one of its names now has another value"
    if "reversed" in lead.signs:
        return "has another effect"
    return "runs in another order" if "reordered" in lead.signs else "runs under other conditions"
