"""Small logs go in groups, since a transaction or an `fsync` costs more than their rows do."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

MOST_LOGS = 32  # each holds up to three files open, of the 256 that macOS allows
MOST_BYTES = 1 << 20


def grouped(logs: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    """Neighbours, in their order. A large one is alone."""
    group: list[T] = []
    total = 0
    for each in logs:
        if group and (len(group) == MOST_LOGS or total + size(each) > MOST_BYTES):
            yield group
            group, total = [], 0
        group.append(each)
        total += size(each)
    if group:
        yield group
