"""Every command of every kind and game, spelt as Godot, GameMaker and Lua spell it, does the same."""

import hashlib
import json
from random import Random

import msgspec
import pytest
from msgspec import inspect

from runebus.bus.worker.cache import LoadedAggregate
from runebus.bus.worker.draft import Draft
from runebus.bus.worker.intake import read_incoming
from runebus_contracts.bounded_json import out_of_bounds
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.record import Record
from tests.fuzz.corpus import OPERATOR, positions
from tests.fuzz.mutation import Words, of_type
from tests.fuzz.test_commands import TARGETS, a_position, shapes
from tests.fuzz.world import DECIDERS, GAMES
from tests.input.engines import ENGINES, gamemaker, without_nulls

REAL, MADE_UP = 4, 3


def examples(target):
    """For each type of command, some that were really sent, and some with random well-formed fields."""
    random = Random(target)
    sent = [each.envelope["command"] for group in positions()[target].values() for each in group]
    words = Words([*sent, {"by": OPERATOR, "match": "match.0.army", "reason": "r", "code": "abcde12345"}])
    for shape in shapes(target):
        real = positions()[target].get(shape.tag, [])
        for world, envelope in random.sample(real, min(REAL, len(real))):
            yield shape, world, envelope | {"command": without_nulls(envelope["command"])}
        made_up = (without_nulls(of_type(random, shape, words)) for _ in range(300))
        well_formed = (command for command in made_up if fits(command, shape.cls))
        for _, command in zip(range(MADE_UP), well_formed, strict=False):
            world, envelope = random.choice(real) if real else a_position(random, target)
            actor = random.choice((envelope["actor"], OPERATOR))
            yield shape, world, envelope | {"command": command, "actor": actor}


def fits(command, struct):
    # Between services a setup has no type, and is carried as it came until its game reads it.
    if '"setup": {"' in json.dumps([value for name, value in command.items() if name != "setup"]):
        return False
    try:
        msgspec.convert(command, struct)
    except msgspec.ValidationError:
        return False
    return out_of_bounds(command) is None


def respelt(engine, envelope, shape):
    command = engine(envelope["command"], shape)
    if engine is gamemaker and command.get("setup") is not None and command["game"] in GAMES:
        command["setup"] = engine(command["setup"], inspect.type_info(GAMES[command["game"]].options))
    unset = dict.fromkeys(("expect", "reply", "correlation")) if engine is gamemaker else {}
    return unset | envelope | {"command": command}


def decide(world, envelope, first=None):
    """The record, and what the store would remember. `first` is what it remembers already."""
    stream, sender = envelope["stream"], f"{envelope['actor']} {envelope['id']}"
    partition = partition_of(stream)
    decider = DECIDERS[partition.kind]
    loaded = {stream: world.aggregates.get(stream) or LoadedAggregate(decider.initial)}
    remembered = {} if first is None else {(stream, sender): first}
    draft = Draft(decider, PartitionKeys(partition), world.copy(), loaded, remembered)
    entry = (f"{world.now + 1}-0".encode(), {b"json": json.dumps(envelope).encode()})
    draft.add(*read_incoming([entry], partition))
    (row,) = draft.commit.rows
    return msgspec.json.decode(row.record, type=Record), row.outcome


def as_the_first_release_remembered(envelope):
    spelt = msgspec.json.encode((envelope["command"], envelope.get("expect")), order="sorted")
    return f"{hashlib.blake2b(spelt, digest_size=8).hexdigest()} 1 "


@pytest.mark.parametrize("target", TARGETS)
def test_every_command_gives_the_same_events_in_each_engines_spelling(target):
    tried, changed_and_accepted, changed = set(), 0, 0
    for shape, world, envelope in examples(target):
        tried.add(shape.tag)
        clean, _ = decide(world, envelope)
        for engine in ENGINES:
            other = respelt(engine, envelope, shape)
            record, _ = decide(world, other)
            # As text, since 1.0 == 1.
            assert json.dumps(record.events) == json.dumps(clean.events), other
            assert (record.error and record.error.code) == (clean.error and clean.error.code), other
            changed_and_accepted += record.ok and json.dumps(record.command) != json.dumps(clean.command)
            changed += json.dumps(other["command"]) != json.dumps(envelope["command"])
    assert tried == {shape.tag for shape in shapes(target)}
    # Commands that hold only text have one spelling.
    assert changed_and_accepted or not changed


@pytest.mark.parametrize("target", TARGETS)
def test_a_retry_in_another_spelling_is_the_same_command(target):
    for shape, world, envelope in examples(target):
        spellings = [envelope, *(respelt(engine, envelope, shape) for engine in ENGINES)]
        for first in spellings:
            _, remembered = decide(world, first)
            for again in spellings:
                assert decide(world, again, remembered)[0].retry, (first, again)
        for again in spellings:
            assert decide(world, again, as_the_first_release_remembered(envelope))[0].retry, again
        assert decide(world, spellings[1] | {"expect": 77}, remembered)[0].error.code == "id_reused"


JOIN = {"type": "join_queue", "game": "army"}


@pytest.mark.parametrize("release", ["this", "first"])
@pytest.mark.parametrize(
    ("first", "again", "is_same"),
    [
        ({"deck": None}, {}, True),
        ({"deck": None, "seats": 2}, {"mode": None, "bid": None, "seats": 2.0}, True),
        ({"mode": "casual", "bots": True}, {"mode": None, "bots": None}, True),
        ({"mode": None, "seats": 2.0}, {"seats": 2}, True),
        ({"mode": "ladder"}, {"mode": None}, False),
        ({"seats": 2}, {"seats": None}, False),
        ({"seats": 2}, {"seats": 3.0}, False),
        ({"seats": 2}, {"seats": 2.5}, False),
        ({"seats": 2}, {"seats": "2"}, False),
        ({"bid": 1}, {"bid": True}, False),
    ],
)
def test_only_the_spelling_may_differ_in_a_retry(release, first, again, is_same):
    world, envelope = positions()["profile"]["join_queue"][0]
    sent = envelope | {"command": JOIN | first}
    remembered = decide(world, sent)[1] if release == "this" else as_the_first_release_remembered(sent)
    record, _ = decide(world, envelope | {"command": JOIN | again}, remembered)
    assert record.retry if is_same else record.error.code == "id_reused"


def test_a_reused_id_is_refused_even_if_reading_its_command_crashes(monkeypatch):
    world, envelope = positions()["profile"]["join_queue"][0]
    _, remembered = decide(world, envelope)
    monkeypatch.setattr(DECIDERS["profile"], "read_command", lambda state, command: 1 / 0)
    assert decide(world, envelope | {"command": JOIN | {"seats": 4}}, remembered)[0].error.code == "id_reused"


@pytest.mark.parametrize(
    ("game", "setup", "stored"),
    [
        ("army", {"budget": 100.0, "formation": None}, '{"budget": 100}'),
        ("army", [], "{}"),
        ("tcg", {"decks": None, "stake": None}, None),
        # As 0.1.0 recorded it, so that its records pass `audit`.
        ("army", {"budget": None}, '{"budget": null}'),
    ],
)
def test_a_players_setup_is_recorded_well_formed(game, setup, stored):
    world, envelope = positions()["profile"]["play_bot"][0]
    record, _ = decide(world, envelope | {"command": {"type": "play_bot", "game": game, "setup": setup}})
    assert record.ok, record.error
    assert stored is None or f'"setup": {stored}' in json.dumps(record.events)
