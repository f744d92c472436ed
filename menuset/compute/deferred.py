"""Data that a shard holds only while it is on its way, so that a list of all shards stays small."""

from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Deferred(Generic[T]):
    """Loaded when it is read, or when it is sent to a worker, which so needs none of the sender's files."""

    def __init__(self, load: Callable[[], T]) -> None:
        self.load = load

    def __reduce__(self) -> tuple[Any, ...]:
        return Deferred, (partial(_itself, self.load()),)


def _itself(value: T) -> T:
    return value
