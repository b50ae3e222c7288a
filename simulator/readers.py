"""The processes that follow a log and answer with commands: the services' reactors, bots and achievements."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import msgspec

from runebus.bus.crashes import describe_crash
from runebus.bus.cursor import CommitConflict
from runebus.bus.observers.observer import RecordFilter, address
from runebus.bus.publish import Addressed
from runebus.extension.service import Reactor
from runebus.features.matchmaking import achievements, bots
from runebus_contracts import match, matchmaking
from runebus_contracts.envelope import Envelope
from runebus_contracts.ids import Partition, partition_of
from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_contracts.players import KIND as PLAYER
from runebus_contracts.players import stream_of
from runebus_contracts.record import Record
from runebus_domain.kernel.opening import pinned_content
from runebus_domain.kernel.reaction import SendCommand, events_in
from runebus_domain.matchmaking.achievements import Deeds
from runebus_domain.matchmaking.bot_seats import next_bot_move
from runebus_domain.matchmaking.terms import current_content
from simulator.process import Process, Steps
from simulator.store import Entry, Shard
from simulator.world import World

_RECORD = msgspec.json.Decoder(Record)


class Job(NamedTuple):
    name: str
    interest: RecordFilter
    answer: Callable[[Record], list[Addressed]]


def jobs_for(world: World, kind: str) -> Iterator[Job]:
    for reactor in world.system.reactors:
        if reactor.kind == kind:
            yield Job(reactor.name, RecordFilter(reactor.events, reactor.refusals), partial(_react, reactor))
    if kind == match.KIND:
        yield Job(bots.NAME, RecordFilter(), partial(_bot_move, world))
        yield Job(achievements.NAME, RecordFilter([match.MatchFinished]), partial(_deeds, world))


class Reader(Process):
    role = "reactor"

    def __init__(self, world: World, shard: Shard, job: Job) -> None:
        super().__init__(
            world, f"{job.name}<{shard.partition}", shard.log, partial(Reader, world, shard, job)
        )
        self._job = job

    def handle(self, batch: list[Entry]) -> Steps:
        world, store = self.world, self.world.store
        if records := self._job.interest.pick([entry.fields for entry in batch]):
            store.check(self.post, self.source, self.token, batch)
            store.pass_on(batch[-1])
            rollbacks, sent = store.rollbacks, None
            for partition, envelopes in self._answers(records).items():
                yield "before publishing"
                self._confirm(sent, rollbacks)
                sent = store.publish(partition, envelopes)
                world.timeline.note(self.name, f"publishes {len(envelopes)} to {partition}")
            yield "before moving its cursor"
            self._confirm(sent, rollbacks)
        self.token = store.advance(self.post, self.source, self.token, batch)

    def _confirm(self, sent: Entry | None, rollbacks: int) -> None:
        """What a reactor learns of a rollback that strikes while it has a batch in hand."""
        store, mode = self.world.store, self.world.options.rollbacks
        if mode == "recent" and store.rollbacks != rollbacks:
            raise CommitConflict("connection lost")
        if mode == "unacknowledged" and sent is not None:
            if sent.is_lost:
                raise CommitConflict("connection lost")
            store.pass_on(sent)

    def _answers(self, records: list[Record]) -> dict[Partition, list[bytes]]:
        outbox: dict[Partition, list[bytes]] = {}
        for record in records:
            try:
                for partition, envelope in self._job.answer(record):
                    outbox.setdefault(partition, []).append(envelope)
            except Exception as crash:
                self.world.store.dead_letters.append(
                    f"{self.post} on {record.cause()}\n{describe_crash(crash)}"
                )
        return outbox


def _react(reactor: Reactor, record: Record) -> list[Addressed]:
    return address(reactor.name, record, reactor.reaction(record))


def _bot_move(world: World, record: Record) -> list[Addressed]:
    """A bot looks at the match as it is now, which may be further on than the log has been read."""
    state, entries = world.store.state(record.stream), world.store.streams[record.stream]
    if not any(state.created.bots):
        return []
    world.store.pass_on(entries[-1])
    game, version = world.system.games[state.created.game], len(entries)
    move = next_bot_move(game, state, version, pinned_content(game, state.created.content, world.sources))
    if move is None:
        return []
    actor, command = state.created.seats[move[0]], msgspec.to_builtins(move[1])
    envelope = Envelope(f"{bots.NAME}:{version}", record.stream, actor, command, expect=version)
    return [(partition_of(record.stream), msgspec.json.encode(envelope))]


def _deeds(world: World, record: Record) -> list[Addressed]:
    stream, name = record.stream, achievements.NAME
    if pairing_of(stream) is None or any(events_in(record, match.MatchAborted)):
        return []
    deeds = Deeds(world.store.state(stream).created, current_content(world.sources).achievements)
    for entry in world.store.streams[stream]:
        deeds.see(_RECORD.decode(entry.fields[b"json"]))
    sends = [
        SendCommand(
            stream_of(actor, matchmaking.KIND), matchmaking.CountDeeds(stream, done), f"{name}:{stream}"
        )
        for actor, done in deeds.by_actor().items()
        if actor.startswith(f"{PLAYER}.")
    ]
    return address(name, record, sends)
