"""Writes a store of many players and archived matches in bulk, as playing them would have left it.

Each account is a copy of a real sign-up, and each match of one that was really played and archived.
"""

import asyncio
import itertools
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from runebus.archive.archiver.packs import PACK_STREAMS
from runebus.archive.archiver.service import sweep
from runebus.archive.archiver.settings import ArchiveSettings
from runebus.archive.storage.sealed import fingerprint, seal
from runebus.bus.job import Bus
from runebus.bus.streams.archived import STREAM, ArchivedStream, Piece, Tombstone, pack_name, read_archived
from runebus.client import BusClient
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.accounts.name_indexes import NameIndexes
from runebus.host.running import hosting
from runebus.matches import index
from runebus.matches.listing import newest_matches
from runebus.matches.service import match_service
from runebus_contracts import gateway_keys
from runebus_contracts.archive import ArchiveKeys
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_domain.kernel import names
from tests.support.jobs import jobs_of

GAME, PARTITION = "army", Partition("match", 0)
KEYS, ARCHIVE = PartitionKeys(PARTITION), ArchiveKeys(PARTITION)
PASSWORD = "a benchmark's password"
# As in index.lua.
PLACE_BYTES, CHUNK_PLACES = 7, 64
# More than a chunk of the index holds.
REALLY_PLAYED = CHUNK_PLACES + 6
SYLLABLES = [a + b + c for a in "bdfghklmnprstv" for b in "aeiouö" for c in ("", "l", "n", "r")]
# Keys that are the same, byte for byte, however the store was made.
HASHES = (gateway_keys.NAMES, KEYS.indexed)
SORTED_SETS = (gateway_keys.SKELETONS, gateway_keys.NAME_ENDINGS, KEYS.streams, KEYS.lasting_lists)


class Player(NamedTuple):
    actor: str
    name: str


class Match(NamedTuple):
    stream: str
    at: int
    seats: tuple[str, ...]


class Originals(NamedTuple):
    """What was really done, with one account and one archived match to copy."""

    players: list[Player]
    matches: list[Match]
    account: dict[bytes, bytes]
    archived: ArchivedStream


def invent_players(count: int, dice: random.Random) -> list[Player]:
    found: dict[str, None] = {}
    while len(found) < count:
        found[" ".join("".join(dice.choices(SYLLABLES, k=size)).title() for size in (2, 3))] = None
    return [Player(f"player.0.{dice.getrandbits(64):016x}", name) for name in found]


def invent_matches(count: int, players: list[Player], until: int, dice: random.Random) -> Iterator[Match]:
    """One every 10 s, the oldest first. In each round, every player plays once."""
    actors, made = [each.actor for each in players], itertools.count()
    while True:
        dice.shuffle(actors)
        for seats in zip(actors[::2], actors[1::2], strict=False):
            if (number := next(made)) == count:
                return
            yield Match(f"match.0.{dice.getrandbits(64):016x}", until - 10_000 * (count - number), seats)


async def really_play(bus: Bus) -> Originals:
    accounts = [
        await Directory(bus.redis).create(name, PASSWORD) for name in ("Margit Fell", "Søren", "太郎")
    ]
    pairs = itertools.cycle(itertools.permutations([each.actor for each in accounts], 2))
    async with hosting(bus, jobs_of(match_service(), bus)), BusClient(bus.url) as client:
        for seats in itertools.islice(pairs, REALLY_PLAYED):
            await client.send(await client.create_match(GAME, seats), {"type": "resign"}, actor=seats[1])
            await asyncio.sleep(0.002)
    while await sweep(bus, PARTITION, ArchiveSettings(retain_seconds=0, sweep_seconds=0), None):
        pass
    await index.PartitionIndex(bus.redis, PARTITION).keep_up()
    redis: Any = bus.redis
    matches = [Match(each.stream, each.created_at, each.seats) async for each in newest_matches(redis)][::-1]
    tombstone = Tombstone.parse(await redis.hget(ARCHIVE.tombstones, matches[0].stream.rpartition(".")[2]))
    return Originals(
        [Player(each.actor, each.name or "") for each in accounts],
        matches,
        await redis.hgetall(gateway_keys.account(accounts[0].actor)),
        await read_archived(redis, matches[0].stream, tombstone),
    )


async def write_players(bus: Bus, originals: Originals, players: list[Player]) -> None:
    """As 0.1.0 stored them. Their names are then indexed by the code that does so after an upgrade."""
    shared = {
        key: value for key, value in originals.account.items() if key not in (b"skeletons", b"name_words")
    }
    for page in _pages(players, 1_000):
        pipeline: Any = bus.redis.pipeline(transaction=False)
        for actor, name in page:
            own = {b"name": name.encode(), b"name_key": (key := names.folded(name)).encode()}
            pipeline.hset(gateway_keys.account(actor), mapping=shared | own).hset(
                gateway_keys.NAMES, key, actor
            )
        await pipeline.execute()
    await NameIndexes(bus.redis).complete()


async def write_matches(bus: Bus, originals: Originals, matches: Iterable[Match]) -> None:
    """They come oldest first, each in a millisecond of its own."""
    redis: Any = bus.redis
    storage, lists = await bus.storage(), defaultdict[str, bytearray](bytearray)
    for page in _pages(matches, PACK_STREAMS):
        seals = [seal(STREAM, _copy(originals, match)) for match in page]
        mark = fingerprint(pack := b"".join(seals))
        await storage.write(pack_name(PARTITION, mark), pack)
        tombstones, offset = {}, 0
        for match, sealed in zip(page, seals, strict=True):
            piece = Piece(len(originals.archived.entries), mark, offset, len(sealed))
            tombstones[match.stream.rpartition(".")[2]] = str(Tombstone((piece,)))
            offset += len(sealed)
            place = index.place_of(match.stream, match.at).to_bytes(PLACE_BYTES)
            for name in (index.of_game(GAME), *map(index.with_seat, match.seats)):
                lists[name] += place
        pipeline = redis.pipeline(transaction=False)
        pipeline.zadd(KEYS.streams, {match.stream: match.at for match in page})
        pipeline.hset(ARCHIVE.tombstones, mapping=tombstones).hset(ARCHIVE.written, mark, "committed")
        pipeline.hset(KEYS.indexed, mapping=dict.fromkeys(("running", "lasting"), f"{page[-1].at} 1"))
        await pipeline.execute()
    size = PLACE_BYTES * CHUNK_PLACES
    chunks = (
        f"{name} ".encode() + places[start : start + size]
        for name, places in lists.items()
        for start in range(0, len(places), size)
    )
    for members in _pages(chunks, 1_000):
        await redis.zadd(KEYS.lasting_lists, dict.fromkeys(members, 0))


async def check_layout(real: Bus, originals: Originals, copy: Bus) -> None:
    """Writes what was really done into `copy` in bulk, and raises unless the two stores agree."""
    await write_players(copy, originals, originals.players)
    await write_matches(copy, originals, originals.matches)

    async def contents(redis: Any) -> dict[str, Any]:
        found = {key: await redis.hgetall(key) for key in HASHES}
        found |= {key: await redis.zrange(key, 0, -1, withscores=True) for key in SORTED_SETS}
        for actor, _ in originals.players:
            fields = await redis.hgetall(gateway_keys.account(actor))
            found[actor] = fields | dict.fromkeys(fields.keys() & {b"password", b"created_at", b"named_at"})
        found["the archived"] = set(await redis.hkeys(ARCHIVE.tombstones))
        found["the matches"] = [
            (each.stream, each.created_at, each.seats, each.version, each.outcomes)
            async for each in newest_matches(redis)
        ]
        return found

    played, written = await contents(real.redis), await contents(copy.redis)
    if wrong := [what for what in played if not played[what] or played[what] != written[what]]:
        raise AssertionError(f"the store that is written in bulk differs from a real one in {wrong}")


def _copy(originals: Originals, match: Match) -> ArchivedStream:
    first, archived = originals.matches[0], originals.archived
    # Through a mark, since the original's players may have each other's seats here.
    swaps = [(first.seats[0], "\0"), (first.seats[1], match.seats[1]), ("\0", match.seats[0])]
    swaps += [(first.stream, match.stream), (str(first.at), str(match.at))]
    encoded = [(old.encode(), new.encode()) for old, new in swaps]

    def copied(text: bytes) -> bytes:
        for old, new in encoded:
            text = text.replace(old, new)
        return text

    entries = [(version, {b"json": copied(fields[b"json"])}) for version, fields in archived.entries]
    return ArchivedStream(
        match.stream, entries, {copied(key): value for key, value in archived.outcomes.items()}
    )


def _pages(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    rest = iter(items)
    while page := list(itertools.islice(rest, size)):
        yield page
