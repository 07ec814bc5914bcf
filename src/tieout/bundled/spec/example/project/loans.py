"""Lend books to members."""

from dataclasses import dataclass
from datetime import date, timedelta

PERIOD = timedelta(days=21)


class Refused(Exception):
    pass


@dataclass
class Loan:
    book: str
    member: str
    due: date


def lend(book, member, loans, today):
    if any(loan.book == book for loan in loans):
        raise Refused("the book is out")
    return Loan(book, member, today + PERIOD)
