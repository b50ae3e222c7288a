"""Compares what clients were told with the store, wherever its history now lies."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Collection, Iterator, Mapping, Sequence
from itertools import dropwhile
from typing import TypeAlias

import msgspec
from redis.asyncio import Redis

from runebus.archive.inventory import verify
from runebus.archive.status import archive_status
from runebus.archive.storage.location import archive_of, location_of
from runebus.bus.partitions import partitions_of
from runebus.bus.streams.log import read_log
from runebus.bus.streams.reading import newest_streams, read_entries
from runebus.host.content.loading import load_content
from runebus.host.deployment import find_deployment
from runebus.operations.audit import audit
from runebus.operations.status import read_status
from runebus.store.connection import connect
from runebus_contracts.ids import Partition, is_service
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.players import owner_of
from runebus_contracts.record import Record
from runebus_domain import ledger
from tools.chaos.scenes import added_senders
from tools.chaos.store import admin
from tools.chaos.system import System, patient
from tools.chaos.told import Heard, Told

Streams: TypeAlias = Mapping[str, Sequence[Record]]

QUIET_SECONDS = 0.5
AT_REST = ("runes_in_escrow", "runes_held", "pairings_open")

_RECORD = msgspec.json.Decoder(Record)


async def check(system: System, told: Told) -> tuple[list[str], dict[str, int]]:
    """Every violation, and the audit's figures."""
    services = list(find_deployment().services.values())
    deciders = [decider for service in services for decider in service.deciders]
    # No failover is to come, so its many reads need wait for no replica.
    async with connect(f"{system.store.primary.url}?replicas=0") as redis:
        await patient(_quiet(redis), "every service to catch up")
        streams = {
            stream: await _records(redis, stream)
            for decider in deciders
            async for stream in newest_streams(redis, decider.kind)
        }
        found, refusals, archived = system.surprises(), [], 0
        for partition in [each for decider in deciders for each in await partitions_of(redis, decider.kind)]:
            log = [
                (entry, _RECORD.decode(fields[b"json"])) async for entry, fields in read_log(redis, partition)
            ]
            refusals += [record for _, record in log if not record.ok]
            archived += len(log) - await redis.xlen(PartitionKeys(partition).log)
            found += [each async for each in _unpaired(redis, partition)]
        found += compare(told, streams, refusals, added_senders())
        found += [
            f"{name} has {count} dead letters"
            for name, count in (await read_status(redis)).dead_letters.items()
        ]
        if await location_of(redis) is not None:
            found += (await verify(redis, await archive_of(redis)))[1]
        rests = await _rests(redis, {decider.kind for decider in deciders if decider.lifetime.may_rest})
        checks = [each() for service in services for each in service.checks]
        report = await audit(redis, deciders, checks=checks, grace_seconds=0, whole_store=True)
    found += [f"the audit: {each.where}: {each.cause}" for each in report.differences]
    found += [
        f"{name} is {report.figures[name]:,} after the last match" for name in AT_REST if report.figures[name]
    ]
    figures = {"log_records": report.log_records, "log_records_archived": archived}
    return found, {**figures, **rests, **report.figures}


async def _rests(redis: Redis, kinds: Collection[str]) -> Counter[str]:
    """How often each kind's streams went to the archive, and came back."""
    counts: Counter[str] = Counter()
    for each in (await archive_status(redis)).partitions:
        if (kind := each.partition.partition(".")[0]) in kinds:
            counts[f"{kind}_streams_archived"] += each.streams_archived + each.returns
            counts[f"{kind}_streams_brought_back"] += each.returns
    return counts


async def lost(system: System, outcomes: Sequence[Heard]) -> list[str]:
    """The part of the check that needs no quiet: acknowledged commands that the primary doesn't have."""
    acknowledged = [heard for heard in outcomes if heard.code is None]
    async with admin(system.store.primary) as redis:
        streams = {name: await _records(redis, name) for name in {heard.stream for heard in acknowledged}}
    return [harm for heard in acknowledged if (harm := _missing(heard, streams[heard.stream]))]


async def _records(redis: Redis, stream: str) -> list[Record]:
    return [_RECORD.decode(fields[b"json"]) async for _, fields in read_entries(redis, stream)]


async def _quiet(redis: Redis) -> None:
    calm = 0
    while calm < 3:
        await asyncio.sleep(QUIET_SECONDS / 2)
        calm = 0 if any(lag.backlog for lag in (await read_status(redis)).jobs) else calm + 1


async def _unpaired(redis: Redis, partition: Partition) -> AsyncIterator[str]:
    """The archive trims commands from the front. From the first that is left, each record has its own."""
    keys = PartitionKeys(partition)
    commands, log = await redis.pipeline(transaction=True).xrange(keys.commands).xrange(keys.log).execute()
    sent, logged = {entry for entry, _ in commands}, [entry for entry, _ in log]
    for entry in dropwhile(lambda entry: entry not in sent, logged):
        if entry not in sent:
            yield f"{partition} has a record for the entry {entry.decode()}, which isn't among its commands"


def compare(
    told: Told, streams: Streams, refusals: Sequence[Record], added: Collection[str] = ()
) -> Iterator[str]:
    """`added` are the actors of added services, whose movements of runes are taken as they are stored."""
    refused = {(each.stream, each.actor, each.id, each.error.code) for each in refusals if each.error}
    applied = Counter((each.stream, each.actor, each.id) for records in streams.values() for each in records)
    yield from (f"{sender} was applied {count} times" for sender, count in applied.items() if count > 1)

    first: dict[tuple[str, str, str], Heard] = {}
    for heard in told.outcomes:
        sender, records = heard[:3], streams.get(heard.stream, ())
        if first.setdefault(sender, heard) != heard:
            yield f"{sender} got two different outcomes"
        elif harm := _missing(heard, records):
            yield harm
        elif heard.code is not None and (sender in applied or (*sender, heard.code) not in refused):
            yield f"{sender} was refused as {heard.code}, and the store says otherwise"
    # A scene may send as a service does, as it must to give a bundle, and the service tells nobody.
    actors = {actor for _, actor, _ in first if not is_service(actor)}
    yield from (
        f"{each} was applied, and nobody was told"
        for each in applied
        if each[1] in actors and each not in first
    )
    yield from _feeds(told, streams)
    yield from _runes(told, streams, added)


def _missing(heard: Heard, records: Sequence[Record]) -> str | None:
    if heard.version > len(records):
        return f"{heard[:3]} was told of version {heard.version}, and the store has {len(records)}"
    if heard.code is None and not _is_kept(heard, records[heard.version - 1]):
        return f"{heard[:3]} was acknowledged at version {heard.version}, where the store has something else"
    return None


def _is_kept(heard: Heard, record: Record) -> bool:
    return (record.actor, record.id, record.command) == heard[1:4] and heard.events in (None, record.events)


def _feeds(told: Told, streams: Streams) -> Iterator[str]:
    for feed in told.feeds:
        for number, update in enumerate(feed):
            where, records = f"{update.stream}@{update.version}", streams.get(update.stream, ())
            stored = [
                event["type"]
                for each in records[update.version - 1 : update.version]
                for event in each.events
            ]
            if update.version != feed[0].version + number:
                yield f"a subscription had a gap or a repeat at {where}"
            elif not stored or Counter(event["type"] for event in update.events) - Counter(stored):
                yield f"a subscriber was shown events at {where} that the store lacks"


def _runes(told: Told, streams: Streams, added: Collection[str]) -> Iterator[str]:
    """Each balance is worked out from the grants told, the album and the profile, never the wallet."""
    start = load_content(ledger.CONTENT).terms.starting_runes
    due: dict[str, int] = defaultdict(lambda: start)
    for heard in {heard[:3]: heard for heard in told.outcomes}.values():
        if heard.command["type"] == "grant_runes" and heard.code is None and heard.actor not in added:
            due[owner_of(heard.stream)] += heard.command["amount"]
    balances, prices = {}, {}
    for stream, records in streams.items():
        for actor, event in ((record.actor, event) for record in records for event in record.events):
            match event["type"]:
                case "pull_requested" | "materials_requested":
                    prices[event["order"]] = event["price"]
                case "pull_delivered" | "materials_delivered":
                    due[owner_of(stream)] -= prices[event["order"]]
                case "result_recorded":
                    due[owner_of(stream)] += event["runes"] + event["loot"]
                case "runes_credited" | "runes_debited":
                    balances[owner_of(stream)] = event["balance"]
                    if actor in added and event["purpose"] != "start":
                        sign = 1 if event["type"] == "runes_credited" else -1
                        due[owner_of(stream)] += sign * event["amount"]
    for player in sorted({*due, *balances}):
        if (balance := balances.get(player, start)) != due[player]:
            yield f"{player} has {balance:,} runes, and should have {due[player]:,}"
