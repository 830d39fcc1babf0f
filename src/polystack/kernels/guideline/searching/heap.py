"""Keeping the largest of many numbers, in a heap whose least is on top."""

from polystack.kernels.core.layout import Array
from polystack.kernels.jit import helper, inlined


@helper
def _sink(heap: Array, size: int, number: int) -> None:
    """Put a number in place of the least."""
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size:
            child += heap[child + 1] < heap[child]
        if heap[child] >= number:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = number


@helper
def _push(heap: Array, size: int, number: int) -> None:
    place = size
    while place and heap[(place - 1) // 2] > number:
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place] = number


@inlined
def offer(heap: Array, size: int, number: int) -> int:
    """Return the new size. A full heap drops its least."""
    if size < len(heap):
        _push(heap, size, number)
        return size + 1
    if number > heap[0]:
        _sink(heap, size, number)
    return size


@helper
def sort(heap: Array, size: int) -> None:
    """Into a list with the largest first."""
    for last in range(size - 1, 0, -1):
        least = heap[0]
        _sink(heap, last, heap[last])
        heap[last] = least
