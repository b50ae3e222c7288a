"""Checks that each installed reactor has been stopped in the middle, and notes what it had sent."""

import json

from runebus.bus.observers.observer import RecordFilter, address
from runebus_contracts import gateway_keys
from runebus_contracts.accounts import Announcement
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys


async def caught_answers(redis, deployment, earlier, present):
    """By reactor, the commands that it sent between those two sets of cursors, as `STREAM ACTOR ID`.

    Each must have sent some, and have more to send.
    """
    answers, forgotten = {}, []
    for name, cursor, source, answer in _reactors(deployment):
        first, last = (cursors[cursor].get(b"cursor", b"0-0") for cursors in (earlier, present))
        sent = answer(await redis.xrange(source, b"(" + first, last))
        if not (sent and answer(await redis.xrange(source, b"(" + last))):
            forgotten.append(name)
        answers.setdefault(name, []).extend(sent)
    if forgotten:
        raise SystemExit(f"Add a saga to tests/compatibility/sagas/ for: {', '.join(forgotten)}")
    return answers


def _reactors(deployment):
    """Each one's name, its cursor's key, what it reads, and a function from entries to its answers."""
    keys = {kind: PartitionKeys(Partition(kind, 0)) for kind in deployment.aggregates}
    for service in deployment.services.values():
        for reactor in service.reactors:
            name, of_kind = reactor.name or service.name, keys[reactor.kind]
            yield f"{name}.{reactor.kind}", of_kind.reader(name), of_kind.log, _to_records(name, reactor)
        if service.accounts:
            cursor, source = gateway_keys.listener(service.name, 0), gateway_keys.ANNOUNCEMENTS
            yield f"{service.name}.accounts", cursor, source, _to_announcements(service)


def _to_records(name, reactor):
    def answer(entries):
        records = RecordFilter(reactor.events, reactor.refusals).pick([fields for _, fields in entries])
        sent = [each for record in records for _, each in address(name, record, reactor.reaction(record))]
        return [command_key(json.loads(envelope)) for envelope in sent]

    return answer


def _to_announcements(service):
    def answer(entries):
        return [
            f"{send.stream} service.{service.name} {service.name}:accounts:{id.decode()}#{number}"
            for id, fields in entries
            for number, send in enumerate(
                service.accounts(Announcement(fields[b"actor"].decode(), fields[b"change"].decode()))
            )
        ]

    return answer


def command_key(command):
    """Of an envelope or a record. The bus applies a command once for each."""
    return f"{command['stream']} {command['actor']} {command['id']}"
