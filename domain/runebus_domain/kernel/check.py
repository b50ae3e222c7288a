"""A service's own part of `runebus audit`: what must hold across streams."""

from collections.abc import Collection, Iterable, Mapping
from typing import Protocol

from runebus_domain.kernel.decider import Change


class Check(Protocol):
    """One is made for each audit. It sees each stream's changes in order, and the streams in any order."""

    @property
    def kinds(self) -> Collection[str]:
        """The kinds of stream to see, which may be other services'."""

    def see(self, stream: str, change: Change) -> None: ...

    def differences(self, settled_before: int) -> Iterable[tuple[str, str]]:
        """Where, and what is wrong. A saga with a step at or after `settled_before` may be in flight."""

    def figures(self) -> Mapping[str, int]:
        """Totals for the report, by name."""
