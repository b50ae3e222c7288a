"""All that clients were told, kept as they heard it."""

import itertools
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

import msgspec

from runebus.client import OutcomeUnknown, Record
from runebus_contracts.gateway import Outcome, Update

Answer = TypeVar("Answer", Record, Outcome)

REPEAT_EVERY = 7


class Heard(NamedTuple):
    """`events` is None from the gateway, which sends them apart."""

    stream: str
    actor: str
    id: str
    command: dict[str, Any]
    version: int
    code: str | None
    events: list[dict[str, Any]] | None


class Told:
    def __init__(self) -> None:
        self.outcomes: list[Heard] = []
        # What each subscription was sent, in order.
        self.feeds: list[list[Update]] = []
        self.counts: Counter[str] = Counter()
        self.slowest_seconds = 0.0
        self._numbers = itertools.count(1)

    async def ask(
        self, actor: str, command: Any, send: Callable[..., Awaitable[Answer]], id: str | None = None
    ) -> Answer:
        """Send until there is an outcome. Some commands then go again, as after a lost answer."""
        number, began = next(self._numbers), time.monotonic()
        body = msgspec.json.decode(msgspec.json.encode(command))
        for _ in range(1 if number % REPEAT_EVERY else 2):
            answer = None
            while answer is None:
                try:
                    answer = await send(body, id=id or f"chaos-{number}")
                except OutcomeUnknown:
                    self.counts["timeouts"] += 1
            self.hear(actor, body, answer)
        self.counts["commands"] += 1
        self.slowest_seconds = max(self.slowest_seconds, time.monotonic() - began)
        return answer

    def hear(self, actor: str, command: dict[str, Any], answer: Record | Outcome) -> None:
        events = answer.events if isinstance(answer, Record) else None
        code = answer.error.code if answer.error else None
        self.outcomes.append(
            Heard(answer.stream, actor, answer.id, command, answer.version or 0, code, events)
        )
