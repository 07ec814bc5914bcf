from dock import Dock


def test_parking_takes_a_space():
    dock = Dock(3)
    dock.park("red")
    assert dock.free_spaces() == 2
