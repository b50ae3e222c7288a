"""Whatever an entry holds, it gets one record. Neither it nor anything that follows is a dead letter."""

import json
from functools import cache

import msgspec
import pytest
from hypothesis import note
from msgspec import inspect

from runebus_contracts import clock, match
from runebus_contracts.ids import partition_of
from tests.fuzz.corpus import OPERATOR, PLAYERS, positions
from tests.fuzz.mutation import Words, damaged, mutated, of_type
from tests.fuzz.runs import fuzzed
from tests.fuzz.world import DECIDERS, GAMES

TARGETS = (*DECIDERS, *GAMES)
ACTORS = (*PLAYERS, OPERATOR, "service.matchmaking", clock.ACTOR, "stranger")


@cache
def words(target):
    return Words(each.envelope["command"] for group in positions()[target].values() for each in group)


@cache
def shapes(target):
    if target in GAMES or target == match.KIND:
        commands = (*GAMES[target].commands, *match.COMMANDS) if target in GAMES else match.OPENING_COMMANDS
    else:
        commands = DECIDERS[target].commands.values()
    return [inspect.type_info(command) for command in commands]


def a_position(random, target):
    return random.choice(random.choice(list(positions()[target].values())))


def a_command(random, target, good):
    way = random.randrange(4)
    if way == 0:
        return of_type(random, random.choice(shapes(target)), words(target))
    if way == 1:
        return mutated(
            random, a_position(random, target).envelope["command"], words(target), random.randint(0, 1)
        )
    if good["type"] == "create_match" and target in GAMES:
        return good | {"setup": of_type(random, inspect.type_info(GAMES[target].options), words(target))}
    return mutated(random, good, words(target), random.randint(1, 2))


@pytest.mark.parametrize("target", TARGETS)
@fuzzed(100)
def test_no_command_reaches_the_dead_letters(target, random):
    start, good = a_position(random, target)
    world, stream = start.copy(), good["stream"]
    sent = []
    for _ in range(random.randint(1, 4)):
        actor = random.choice(ACTORS) if random.randrange(3) == 0 else good["actor"]
        sent.append(good | {"actor": actor, "command": a_command(random, target, good["command"])})
    # The command that was due comes too, to meet whatever state the others have left.
    for envelope in (*sent, good):
        note(json.dumps(envelope))
        world.take(partition_of(stream), json.dumps(envelope).encode())
    world.settle()

    for changed in [name for name, now in world.aggregates.items() if now is not start.aggregates.get(name)]:
        decider = DECIDERS[partition_of(changed).kind]
        state = world.state(changed)
        assert decider.read_snapshot(decider.write_snapshot(state)) == state
        if decider.kind == match.KIND:
            world.play_on(changed, 2)
        world.ring(changed)


@fuzzed(400)
def test_a_damaged_entry_gets_a_record_that_can_be_stored_and_read(random):
    start, good = a_position(random, random.choice(TARGETS))
    full = good | {"expect": 1, "reply": "r", "correlation": "c"}
    if random.randrange(3):
        raw = damaged(random, json.dumps(full).encode())
    else:
        raw = json.dumps(mutated(random, full, Words([full]))).encode()
    note(repr(raw))

    record = start.copy().take(partition_of(good["stream"]), raw)

    assert record.ok or (record.error.code and record.error.message and not record.events)
    assert len(msgspec.json.encode(record.error)) < 4_096


def test_the_corpus_reaches_every_kind_and_game_and_settles_a_staked_match():
    assert set(positions()) == set(TARGETS)
    assert {"debit", "hold", "capture", "credit"} <= set(positions()["wallet"])
