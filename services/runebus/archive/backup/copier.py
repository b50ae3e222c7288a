"""Copies keys a page at a time, so that the server never stalls. A key that changes is copied again."""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, get_args

from redis.exceptions import ResponseError

from runebus.archive.backup.parts import Copy, KeyType
from runebus.bus.streams.archived import Tombstone, pack_name, segment_name
from runebus.errors import RunebusError
from runebus.store.connection import id_before

PAGE = 500
KEYS_PER_TRIP = 100
# Far more than the streams that can begin in one millisecond.
SCORES_PAGE = 20_000

# These are only ever added to at one end and trimmed at the other, so a second copy goes on from the first.
_GROWING = re.compile(rb"rb:\{[a-z_]+\.\d+\}:(log|commands|segments|streams|(stream|reply):.+)")
_INDEX = re.compile(rb"rb:\{([a-z_]+\.\d+)\}:(segments|tombstones)")


class Copier:
    """`connection` is plain: its answers are lists, in the very form that the write commands take."""

    def __init__(self, connection: Any, keep: Callable[[list[Copy]], Awaitable[None]]) -> None:
        # Each key that exists, with the place to go on from if it is a growing one.
        self.keys: dict[bytes, bytes | None] = {}
        # The archive's files that the copied keys point to.
        self.files: set[str] = set()
        self._connection = connection
        self._keep = keep

    async def ask(self, *commands: Sequence[Any]) -> list[Any]:
        """One round trip. A key that has changed its type answers None, and is among the changed keys."""
        if not commands:
            return []
        await self._connection.send_packed_command(self._connection.pack_commands(commands))
        answers, refusal = [], None
        for _ in commands:
            try:
                answers.append(await self._connection.read_response())
            except ResponseError as error:
                answers.append(None)
                if not str(error).startswith(("WRONGTYPE", "no such key")):
                    refusal = error
        if refusal is not None:
            raise refusal
        return answers

    async def copy(self, keys: Sequence[bytes]) -> None:
        for start in range(0, len(keys), KEYS_PER_TRIP):
            await self._copy_some(keys[start : start + KEYS_PER_TRIP])

    async def _copy_some(self, keys: Sequence[bytes]) -> None:
        facts = await self.ask(*((name, key) for key in keys for name in ("TYPE", "PTTL")))
        gone, reading = [], []
        for key, found, ttl in zip(keys, facts[::2], facts[1::2], strict=True):
            if (kind := found.decode()) not in get_args(KeyType):
                raise RunebusError(f"the key {key!r} holds a {kind}, which a backup can't copy")
            if kind != "none":
                place = self.keys.setdefault(key, None)
                reading.append((Copy(key, kind, place is None, [], ttl), place))
            elif key in self.keys:
                del self.keys[key]
                gone.append(Copy(key, "none", True, []))
        await self._keep(gone)
        await self._describe_streams([copy for copy, _ in reading if copy.type == "stream"])
        while reading:
            answers = await self.ask(*(_read_command(copy, place) for copy, place in reading))
            pages, reading = [copy for copy, _ in reading], self._take_pages(reading, answers)
            await self._keep(pages)

    def _take_pages(
        self, reading: Sequence[tuple[Copy, bytes | None]], answers: Sequence[Any]
    ) -> list[tuple[Copy, bytes | None]]:
        """Fill each copy with its page, and return the copies to read next."""
        unfinished: list[tuple[Copy, bytes | None]] = []
        for (copy, place), answer in zip(reading, answers, strict=True):
            if answer is None:
                continue
            place, has_more = _take_page(copy, place, answer)
            if _GROWING.fullmatch(copy.key) and copy.type in ("stream", "zset"):
                self.keys[copy.key] = place
            if index := _INDEX.fullmatch(copy.key):
                self._note_files(index[1].decode(), copy)
            if has_more:
                unfinished.append((Copy(copy.key, copy.type, False, [], copy.ttl_ms), place))
        return unfinished

    async def _describe_streams(self, copies: Sequence[Copy]) -> None:
        for_groups = [("XINFO", "GROUPS", copy.key) for copy in copies]
        # An aggregate's own stream is never trimmed, and they are most of the keys.
        trimmed = [copy for copy in copies if b"}:stream:" not in copy.key]
        answers = await self.ask(
            *for_groups, *(("XRANGE", copy.key, "-", "+", "COUNT", 1) for copy in trimmed)
        )
        for copy, oldest in zip(trimmed, answers[len(copies) :], strict=True):
            copy.oldest = oldest[0][0] if oldest else None
        for copy, groups in zip(copies, answers, strict=False):
            for group in groups or ():
                facts = dict(zip(group[::2], group[1::2], strict=True))
                (pending,) = await self.ask(("XPENDING", copy.key, facts[b"name"]))
                # What a group hasn't acknowledged is delivered to it again.
                place = (
                    id_before(pending[1]).encode() if pending and pending[1] else facts[b"last-delivered-id"]
                )
                copy.groups[facts[b"name"]] = place

    def _note_files(self, partition: str, copy: Copy) -> None:
        if copy.type == "stream":
            self.files.update(
                segment_name(partition, last.decode(), mark.decode()) for last, _, mark in copy.items
            )
        else:
            packs = {pack for each in copy.items[1::2] for pack in Tombstone.parse(each).packs}
            self.files.update(pack_name(partition, pack) for pack in packs)


def _read_command(copy: Copy, place: bytes | None) -> Sequence[Any]:
    match copy.type:
        case "string":
            return "GET", copy.key
        case "stream":
            return "XRANGE", copy.key, b"(" + place if place else "-", "+", "COUNT", PAGE
        case "list":
            return "LRANGE", copy.key, int(place or 0), int(place or 0) + PAGE - 1
        case "zset" if _GROWING.fullmatch(copy.key):
            # From the last score again, since a newcomer may share it.
            return (
                "ZRANGE",
                copy.key,
                place or "-inf",
                "+inf",
                "BYSCORE",
                "LIMIT",
                0,
                SCORES_PAGE,
                "WITHSCORES",
            )
    return f"{copy.type[0].upper()}SCAN", copy.key, place or 0, "COUNT", PAGE


def _take_page(copy: Copy, place: bytes | None, answer: Any) -> tuple[bytes | None, bool]:
    """Returns the place to go on from, and whether there may be more."""
    if copy.type == "string":
        copy.items = [answer]
        return None, False
    if copy.type == "stream":
        copy.items = [[entry, *fields] for entry, fields in answer]
        return (answer[-1][0] if answer else place), len(answer) == PAGE
    if copy.type == "list":
        copy.items = answer
        return b"%d" % (int(place or 0) + PAGE), len(answer) == PAGE
    if copy.type == "zset" and _GROWING.fullmatch(copy.key):
        copy.items = answer[::-1]
        if (is_full := len(answer) == 2 * SCORES_PAGE) and answer[-1] == place:
            raise RunebusError(f"{copy.key.decode()} has over {SCORES_PAGE:,} streams that began in one ms")
        return (answer[-1] if answer else place), is_full
    place, items = answer
    # ZADD takes each score before its member.
    copy.items = items[::-1] if copy.type == "zset" else items
    return place, place != b"0"
