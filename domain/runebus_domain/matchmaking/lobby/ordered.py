"""An immutable sorted set. A change copies one short run and the list of runs, and shares the rest."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter
from typing import Any, Generic, TypeVar

K = TypeVar("K", bound=tuple[Any, ...])

RUN = 256

_last = itemgetter(-1)


class Ordered(Generic[K]):
    __slots__ = ("_runs",)

    def __init__(self, runs: tuple[tuple[K, ...], ...] = ()) -> None:
        self._runs = runs

    @classmethod
    def of(cls, keys: Iterable[K]) -> "Ordered[K]":
        order = sorted(keys)
        return cls(tuple(tuple(order[start : start + RUN]) for start in range(0, len(order), RUN)))

    def __iter__(self) -> Iterator[K]:
        return chain.from_iterable(self._runs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ordered) and list(self) == list(other)

    def last(self) -> K:
        return self._runs[-1][-1]

    def add(self, key: K) -> "Ordered[K]":
        if not self._runs:
            return Ordered(((key,),))
        number, place = self._find(key)
        run = self._runs[number]
        run = (*run[:place], key, *run[place:])
        return self._replace(number, (run,) if len(run) < 2 * RUN else (run[:RUN], run[RUN:]))

    def remove(self, key: K) -> "Ordered[K]":
        number, place = self._find(key)
        run = self._runs[number]
        if run[place : place + 1] != (key,):
            raise KeyError(key)
        return self._replace(number, (run[:place] + run[place + 1 :],) if len(run) > 1 else ())

    def above(self, key: K) -> Iterator[K]:
        """The keys from `key` upwards."""
        if self._runs:
            first, place = self._find(key)
            for number in range(first, len(self._runs)):
                run = self._runs[number]
                yield from map(run.__getitem__, range(place if number == first else 0, len(run)))

    def below(self, key: K) -> Iterator[K]:
        """The keys under `key`, downwards."""
        if self._runs:
            first, place = self._find(key)
            for number in range(first, -1, -1):
                run = self._runs[number]
                yield from map(run.__getitem__, reversed(range(place if number == first else len(run))))

    def _find(self, key: K) -> tuple[int, int]:
        number = min(bisect_left(self._runs, key, key=_last), len(self._runs) - 1)
        return number, bisect_left(self._runs[number], key)

    def _replace(self, number: int, runs: tuple[tuple[K, ...], ...]) -> "Ordered[K]":
        changed = list(self._runs)
        changed[number : number + 1] = runs
        return Ordered(tuple(changed))
