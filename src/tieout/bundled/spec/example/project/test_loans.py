import unittest
from datetime import date

import loans

TODAY = date(2025, 3, 1)


class Lending(unittest.TestCase):
    def test_a_loan_lasts_three_weeks(self):
        self.assertEqual(loans.lend("Emma", "ana", [], TODAY).due, date(2025, 3, 22))
