from loans import renew


def test_a_loan_in_good_standing_is_renewed():
    assert renew({"reserved": False, "renewals": 0, "due": 100}, 99) == "renewed"
