from retry import delay


def test_the_delay_doubles():
    assert delay(3, 2, 2, 60) == 8
