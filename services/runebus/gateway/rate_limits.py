"""How fast each player may ask. It is in memory, as a round trip for each message would halve the speed."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from runebus.gateway.denial import Denied
from runebus_contracts.gateway import GatewayCode

BURST_SECONDS = 4.0
MAX_TRACKED = 100_000
SECONDS_PER_HINT = 2


class RateLimiter:
    """Each request books 1/rate of a second, and nobody may book more than the burst ahead.

    It runs for every message. A `hit` of the fixed window that `limits` keeps in memory takes 13 times the
    processor time of a `charge` (40,000 calls for 100 players), and can't carry a debt past its window.
    """

    def __init__(self, per_second: int) -> None:
        self._step = 1 / per_second
        self._booked: dict[str, float] = {}

    def charge(self, who: str, requests: float = 1, *, done: bool = False) -> None:
        """Raises `Denied`, unless the work is `done` already and can only count against the next requests."""
        now = time.monotonic()
        if (until := self._booked.get(who, now)) <= now:
            until = now
            if len(self._booked) >= MAX_TRACKED:
                self._forget(now)
        elif (wait := until - now - BURST_SECONDS) > 0 and not done:
            raise Denied(GatewayCode.RATE_LIMITED, "too many requests; slow down", round(max(wait, 0.25), 2))
        self._booked[who] = until + requests * self._step

    def _forget(self, now: float) -> None:
        """Keep only those who have booked furthest ahead."""
        ahead = sorted((until, who) for who, until in self._booked.items() if until > now)
        self._booked = {who: until for until, who in ahead[-MAX_TRACKED // 2 :]}


class HintLimiter:
    """A hint may take seconds of a worker process, so each player gets one at a time, and few."""

    def __init__(self) -> None:
        self._rates = RateLimiter(1)
        self._thinking: set[str] = set()

    @contextmanager
    def one_for(self, who: str) -> Iterator[None]:
        if who in self._thinking:
            raise Denied(GatewayCode.RATE_LIMITED, "your last hint is still being thought of", 1.0)
        self._rates.charge(who, SECONDS_PER_HINT)
        self._thinking.add(who)
        try:
            yield
        finally:
            self._thinking.remove(who)
