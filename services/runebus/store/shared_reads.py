"""Lets callers who read from the store at about the same time share one call."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class _Call(Generic[K, V]):
    """`ended` is set however it ends. If its maker was cancelled, it has neither answers nor an error."""

    def __init__(self, previous: "_Call[K, V] | None") -> None:
        self.previous = previous
        self.keys: dict[K, None] = {}
        self.has_begun = False
        self.ended = asyncio.Event()
        self.answers: dict[K, V] | None = None
        self.error: Exception | None = None


class SharedReads(Generic[K, V]):
    """While one call is under way, the next gathers keys, up to about `most`. `fetch` answers each, in order.

    Nobody gets the answer of a call that began before they asked, so it is as fresh as one of their own.
    """

    def __init__(self, fetch: Callable[[list[K]], Awaitable[Sequence[V]]], most: int = 100) -> None:
        self._fetch = fetch
        self._most = most
        self._last: _Call[K, V] | None = None

    async def read(self, keys: Sequence[K]) -> list[V]:
        while keys:
            call, is_maker = self._join(keys)
            await (self._make(call) if is_maker else call.ended.wait())
            if call.error is not None:
                raise call.error
            if call.answers is not None:
                return [call.answers[key] for key in keys]
        return []

    def _join(self, keys: Sequence[K]) -> tuple[_Call[K, V], bool]:
        call = last = self._last
        if call is None or call.has_begun or len(call.keys.keys() | keys) > self._most:
            # Full calls don't wait for each other, or one round trip would set the pace for all.
            call = self._last = _Call(last if last is not None and last.has_begun else None)
        call.keys.update(dict.fromkeys(keys))
        return call, call is not last

    async def _make(self, call: _Call[K, V]) -> None:
        try:
            if call.previous is not None:
                await call.previous.ended.wait()
            call.has_begun, keys = True, list(call.keys)
            call.answers = dict(zip(keys, await self._fetch(keys), strict=True))
        except Exception as error:
            call.error = error
        finally:
            call.has_begun, call.previous = True, None
            call.ended.set()
