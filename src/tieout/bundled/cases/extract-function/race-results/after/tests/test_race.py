from race import result_sheet


def test_the_fastest_comes_first():
    assert result_sheet({"Ada": 1505, "Bo": 1499}) == ["1. Bo 24:59", "2. Ada 25:05"]
