import pytest
from race import format_time, result_line, result_sheet


@pytest.mark.parametrize(
    ("seconds", "clock"), [(0, "00:00"), (61, "01:01"), (3599, "59:59"), (3600, "1:00:00"), (7384, "2:03:04")]
)
def test_times(seconds, clock):
    assert format_time(seconds) == clock
    assert result_line(3, "Cy", seconds) == f"3. Cy {clock}"


def test_ties_go_by_name():
    assert result_sheet({"Bo": 60, "Ada": 60}) == ["1. Ada 01:00", "2. Bo 01:00"]
