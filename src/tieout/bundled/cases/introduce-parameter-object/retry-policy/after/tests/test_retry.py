from retry import Backoff, delay


def test_the_delay_doubles():
    assert delay(3, Backoff(2, 2, 60)) == 8
