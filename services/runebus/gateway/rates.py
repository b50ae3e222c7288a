"""How fast each player may ask. It is in memory, as a round trip for each message would halve the speed."""

import time
from collections import OrderedDict

from runebus.gateway.denial import Denied
from runebus_contracts.gateway import GatewayCode

BURST_SECONDS = 4.0
MAX_TRACKED = 100_000


class Rates:
    """Each request books 1/rate of a second, and nobody may book more than the burst ahead."""

    def __init__(self, per_second: int) -> None:
        self._step = 1 / per_second
        self._booked: OrderedDict[str, float] = OrderedDict()

    def admit(self, who: str) -> None:
        now = time.monotonic()
        if (wait := (until := self._booked.get(who, 0.0)) - now - BURST_SECONDS) > 0:
            raise Denied(GatewayCode.RATE_LIMITED, "too many requests; slow down", round(max(wait, 0.25), 2))
        if until:
            self._booked[who] = (until if until > now else now) + self._step
            self._booked.move_to_end(who)
        else:
            self.charge(who, 1)

    def charge(self, who: str, requests: float) -> None:
        """Count work that has been done, such as a long read, against the next requests."""
        booked, now = self._booked, time.monotonic()
        booked[who] = max(booked.pop(who, now), now) + requests * self._step
        if len(booked) > MAX_TRACKED:
            booked.popitem(last=False)
