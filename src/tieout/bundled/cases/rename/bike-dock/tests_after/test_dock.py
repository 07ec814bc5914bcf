import pytest
from dock import Dock


def test_a_full_dock_refuses():
    dock = Dock(1)
    dock.park("red")
    assert dock.free_spaces() == 0
    with pytest.raises(OverflowError):
        dock.park("blue")


def test_the_first_in_is_the_first_out():
    dock = Dock(2)
    dock.park("red")
    dock.park("blue")
    assert [dock.take(), dock.take(), dock.take()] == ["red", "blue", None]


def test_the_status_keeps_its_keys():
    dock = Dock(3)
    dock.park("red")
    assert dock.status() == {"n": 1, "free": 2}
