"""What the standard library has for plain iterators, and lacks for asynchronous ones."""

from bisect import insort
from collections.abc import AsyncIterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


async def pages_of(items: AsyncIterator[T], size: int) -> AsyncIterator[list[T]]:
    page = []
    async for item in items:
        page.append(item)
        if len(page) == size:
            yield page
            page = []
    if page:
        yield page


async def merge_descending(sources: Sequence[AsyncIterator[T]]) -> AsyncIterator[T]:
    """Each source gives its greatest item first. An item that several have is given once."""
    heads: list[tuple[Any, int]] = []

    async def advance(number: int) -> None:
        if (item := await anext(sources[number], None)) is not None:
            insort(heads, (item, number))

    for number in range(len(sources)):
        await advance(number)
    last = None
    while heads:
        item, number = heads.pop()
        if item != last:
            yield (last := item)
        await advance(number)
