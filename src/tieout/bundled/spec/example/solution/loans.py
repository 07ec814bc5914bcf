"""Lend books to members."""

from dataclasses import dataclass
from datetime import date, timedelta

PERIOD = timedelta(days=21)
MOST_RENEWALS = 2


class Refused(Exception):
    pass


@dataclass
class Loan:
    book: str
    member: str
    due: date
    renewals: int = 0


def lend(book, member, loans, today):
    if any(loan.book == book for loan in loans):
        raise Refused("the book is out")
    return Loan(book, member, today + PERIOD)


def require_no_queue(loan, holds):
    if holds.get(loan.book):
        raise Refused("another member is waiting")


def has_renewals_left(loan):
    return loan.renewals < MOST_RENEWALS


def renew(loan, holds, today):
    require_no_queue(loan, holds)
    if not has_renewals_left(loan):
        raise Refused("no renewals are left")
    if today > loan.due:
        raise Refused("the loan is overdue")
    return Loan(loan.book, loan.member, loan.due + PERIOD, loan.renewals + 1)
