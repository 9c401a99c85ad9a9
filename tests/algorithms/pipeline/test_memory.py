from algorithms.pipeline import memory
from algorithms.pipeline.memory import recycled_empty


def test_memory_is_used_again_only_when_no_view_of_it_is_left():
    shapes = [(3, 5, 7), (2, 9)]
    first, second = recycled_empty(shapes)
    address, view = first.ctypes.data, second[1:].T
    first[:], second[:] = 1, 2
    assert (first == 1).all() and address % 64 == second.ctypes.data % 64 == 0
    del first, second
    others = recycled_empty(shapes)
    for each in others:
        each[:] = 3
    assert (view == 2).all()
    del view
    assert recycled_empty(shapes)[0].ctypes.data == address


def test_spare_memory_is_let_go_once_nobody_asks_for_more(monkeypatch):
    memory.release_spare()
    monkeypatch.setattr(memory, "_PATIENCE", 0.01)
    (held,) = recycled_empty([(9,)])
    recycled_empty([(9,)])
    memory._expiry.join()
    del held
    assert not memory._spare
