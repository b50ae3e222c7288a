"""Every service in memory, from a command entry's bytes to its record, through the worker's own code."""

import copy
from functools import cache

import msgspec

from runebus.bus.observers.observer import address
from runebus.bus.worker.cache import LoadedAggregate
from runebus.bus.worker.draft import Draft
from runebus.bus.worker.intake import read_incoming
from runebus.host.content.loading import load_content
from runebus.host.deployment import find_deployment
from runebus.host.games import installed_games
from runebus_contracts import clock, gacha, ledger
from runebus_contracts.errors import UNREMEMBERED
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import Record, StoredRecord
from runebus_domain.gacha import reactions as shop
from runebus_domain.kernel.bots import bot_move, random_bot
from runebus_domain.kernel.content import content_hash
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.moves import waiting_seats
from runebus_domain.matchmaking.reactions import REACTIONS

EVERY_SERVICE = list(find_deployment().services.values())
DECIDERS = {decider.kind: decider for service in EVERY_SERVICE for decider in service.deciders}
FOLDERS = {name: folder for service in EVERY_SERVICE for name, folder in service.content.items()}
GAMES = {name: game for name, game in installed_games().items() if game.listed}
REACTORS = (
    ("gacha", gacha.KIND, shop.from_album, False),
    ("gacha", ledger.KIND, shop.to_album, False),
    *(("matchmaking", kind, each.react, each.refusals) for kind, each in REACTIONS.items()),
)
MAX_SAGA_STEPS = 500


@cache
def bundled():
    return {name: load_content(folder) for name, folder in FOLDERS.items()}


@cache
def _bundled_hashes():
    return {name: content_hash(msgspec.json.encode(content)) for name, content in bundled().items()}


class World:
    """Raises where a worker or a reactor would write a dead letter. It is its own source of content."""

    def __init__(self, **changed_content):
        self.aggregates, self.records, self.queue = {}, {}, []
        self.now = 1_800_000_000_000
        self.inputs = None
        self.before_each = lambda raw: None
        changed = {name: content_hash(msgspec.json.encode(each)) for name, each in changed_content.items()}
        self._hashes = _bundled_hashes() | changed
        self._content = {self._hashes[name]: each for name, each in (bundled() | changed_content).items()}

    def copy(self):
        other = copy.copy(self)
        other.aggregates, other.records, other.queue = (
            dict(self.aggregates),
            dict(self.records),
            self.queue[:],
        )
        other.before_each = lambda raw: None
        return other

    def entropy(self):
        return f"{self.now:032x}"

    def current_content(self, name):
        return self._hashes[name]

    def content(self, digest, shape):
        return self._content[digest]

    def partitions(self):
        return 1

    def history(self, stream, version):
        return [msgspec.json.decode(raw, type=StoredRecord) for raw in self.records.get(stream, ())[:version]]

    def state(self, stream):
        return self.aggregates[stream].state

    def take(self, partition, raw):
        """One entry's record. What the reactors make of it joins the queue."""
        self.before_each(raw)
        self.now += 1
        decider = DECIDERS[partition.kind]
        (incoming,) = read_incoming([(f"{self.now}-0".encode(), {b"json": raw})], partition)
        stream = incoming.envelope.stream
        loaded = {stream: self.aggregates.get(stream) or LoadedAggregate(decider.initial)}
        draft = _Strict(decider, PartitionKeys(partition), self, loaded, {})
        draft.add(incoming)
        (row,) = draft.commit.rows
        record = msgspec.json.decode(row.record, type=Record)
        if record.ok:
            self.aggregates[stream] = draft.aggregates[stream]
            self.records[stream] = (*self.records.get(stream, ()), row.record)
        for name, kind, reaction, refusals in REACTORS:
            if kind == partition.kind and (record.ok or (refusals and record.error.code not in UNREMEMBERED)):
                self.queue += address(name, record, reaction(record))
        return record

    def send(self, stream, actor, command):
        envelope = {"id": f"c{self.now}", "stream": stream, "actor": actor, "command": command}
        kind, number, _ = stream.split(".")
        record = self.take(Partition(kind, int(number)), msgspec.json.encode(envelope))
        self.settle()
        return record

    def settle(self):
        for _ in range(MAX_SAGA_STEPS):
            if not self.queue:
                return
            partition, raw = self.queue.pop(0)
            if partition.kind in DECIDERS:
                self.take(partition, raw)
        raise AssertionError("the reactors answer each other for ever")

    def ring(self, stream):
        """Let the time pass until the stream's alarm, if it has one."""
        due = DECIDERS[stream.partition(".")[0]].alarm(self.state(stream))
        if due is not None and due < 2**53:
            self.now = max(self.now, due)
            self.send(stream, clock.ACTOR, clock.Wake(due))

    def play_on(self, stream, moves):
        for _ in range(moves):
            match = self.state(stream)
            if match.finished:
                return
            game = GAMES[match.created.game]
            content = self._content.get(match.created.content)
            if game.is_busy(match.state):
                self.ring(stream)
            else:
                seat = waiting_seats(game, match, content)[0]
                move = bot_move(random_bot, game, match, seat, content, Dice(str(self.now)))
                self.send(stream, match.created.seats[seat], move)


class _Strict(Draft):
    def dead_letter(self, incoming, crash):
        raise crash
