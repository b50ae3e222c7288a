"""Filing, listing and reading reports. A report copies no text: it keeps the messages themselves longer."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from runebus.client import Refused
from runebus.extension import Record, Store, Watcher, events_in
from runebus.features.social import history
from runebus.features.social.rooms import Room, addresses_of
from runebus_contracts import social_chat as messages
from runebus_contracts.envelope import Envelope
from runebus_contracts.errors import Refusal
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.ids import STREAM
from runebus_contracts.players import stream_of
from runebus_contracts.social import KIND, SERVICE, ContactsErased, PlayerSilenced, SocialCode
from runebus_contracts.social_chat import Complaint, MessageKey, Place
from runebus_domain.social.reports import REPORT, Status, report_of

MAX_CLOSED_LISTED = 10_000

# Sorted sets of reports, by when each was filed and by when each was closed.
_OPEN, _CLOSED = "rb:{reports}:open", "rb:{reports}:closed"


class ReportedMessage(Struct, frozen=True):
    """`at` and `text` are null once it has expired, or its author is erased."""

    player: str
    at: int | None
    text: str | None


class ReportView(Struct, frozen=True):
    """`player` is reported for the last of `messages`. `by` and `reason` are the verdict's."""

    id: str
    status: Status
    at: int
    reporter: str
    player: str
    place: Place
    complaint: Complaint
    messages: list[ReportedMessage]
    by: str | None
    reason: str | None
    silence_seconds: int | None


class ReportPage(Struct, frozen=True):
    """`next` is the next page's offset. `open` counts all that wait for a verdict."""

    reports: list[ReportView]
    next: int | None
    open: int


async def file_report(store: Store, reporter: str, room: Room, key: MessageKey, complaint: Complaint) -> str:
    """Only a reader has a message's id, so a member who has since been put out can still report it."""
    if key.player == reporter:
        raise Refused(Refusal(SocialCode.YOURSELF, "that message is your own"))
    keys = [each.key for each in await history.entries(store, room.id, await store.now())]
    if key not in keys:
        raise Refused(Refusal(GatewayCode.NOT_FOUND, "that message is no longer there"))
    shown = keys[: keys.index(key) + 1][-messages.MESSAGES_IN_REPORT :]
    if not await store.version(stream := report_of(reporter, key)):
        await history.keep(store, shown, messages.REPORT_SECONDS)
        command = messages.FileReport(reporter, room.place, room.id, complaint, tuple(shown))
        await store.publish([Envelope("file", stream, f"service.{SERVICE}", msgspec.to_builtins(command))])
    return stream


async def read_report(store: Store, stream: str) -> ReportView:
    is_report = re.fullmatch(STREAM, stream) and stream.startswith(f"{messages.REPORT}.")
    report = (await store.load(REPORT, stream)).state if is_report else REPORT.initial
    if (filed := report.filed) is None:
        raise Refused(Refusal(GatewayCode.NOT_FOUND, f"there is no report {stream}"))
    shown = [
        ReportedMessage(key.player, written.at, written.text)
        if written
        else ReportedMessage(key.player, None, None)
        for key, written in zip(filed.messages, await history.texts(store, filed.messages), strict=True)
    ]
    verdict = report.resolved
    return ReportView(
        stream,
        report.status,
        filed.until - messages.REPORT_SECONDS * 1000,
        filed.reporter,
        filed.player,
        filed.place,
        filed.complaint,
        shown,
        verdict.by if verdict else None,
        verdict.reason if verdict else None,
        verdict.silence_seconds if verdict else None,
    )


async def list_reports(store: Store, *, closed: bool, offset: int, limit: int) -> ReportPage:
    """Open ones have the oldest first, and closed ones the newest."""
    redis: Any = store.redis
    streams = await redis.zrange(_CLOSED if closed else _OPEN, offset, offset + limit, desc=closed)
    read = [await read_report(store, stream.decode()) for stream in streams[:limit]]
    # The lists follow the log a moment later.
    reports = [each for each in read if closed or each.status == "open"]
    waiting = await redis.zcard(_OPEN) - (len(read) - len(reports))
    return ReportPage(reports, offset + limit if len(streams) > limit else None, waiting)


async def has_taken_effect(store: Store, stream: str) -> bool | None:
    """True once a closed report has left the list, and any silence of its holds. Until then, None."""
    resolved = (await store.load(REPORT, stream)).state.resolved
    if await store.redis.zscore(_CLOSED, stream) is None:
        return None
    if resolved is None or not resolved.silence_seconds:
        return True
    async for record in store.records(stream_of(resolved.player, KIND)):
        for event in events_in(record, PlayerSilenced, ContactsErased):
            if not isinstance(event, PlayerSilenced) or event.report == stream:
                return True
    return None


class ReportLists(Watcher):
    """Keeps the two lists, and takes a message out of its room when a report of it is upheld."""

    async def on_records(self, records: list[Record]) -> None:
        redis: Any = self.store.redis
        for record in records:
            if any(events_in(record, messages.ReportFiled)):
                await redis.zadd(_OPEN, {record.stream: record.at})
                continue
            report = (await self.store.load(REPORT, record.stream)).state
            if report.filed and report.status == "upheld":
                await self._take_out(report.filed)
            await redis.zadd(_CLOSED, {record.stream: record.at})
            await redis.zrem(_OPEN, record.stream)
            if oldest := await redis.zrange(_CLOSED, 0, -MAX_CLOSED_LISTED - 1):
                await redis.zrem(_CLOSED, *oldest)

    async def _take_out(self, filed: messages.ReportFiled) -> None:
        if await history.take_out(self.store, filed.room, key := filed.messages[-1]):
            for address, members in (await addresses_of(self.store, filed.place, filed.room)).items():
                await self.store.signal(members, messages.ChatRemoved(address, key.id))
