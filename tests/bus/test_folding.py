"""`Fold.catch_up` takes a shortcut, which must never give what the steps one by one would not."""

import pytest

from runebus.bus.streams import reading as streams
from runebus.bus.streams.folding import Fold, replay
from runebus.bus.streams.reading import DamagedStream
from runebus_contracts import record
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support import tally
from tests.support.wire import CREATE, MATCH, add, envelope, publish, rewrite, stream_key

DECIDER = MatchDecider({"tally": tally.GAME})
COMMANDS = [
    CREATE,
    add(2),
    add(3),
    {"type": "undo"},
    {"type": "redo"},
    add(4),
    {"type": "undo"},
    add(5),
    add(6),
]


@pytest.fixture(autouse=True)
async def played(redis, worker):
    await publish(redis, *(envelope(f"c{number}", command) for number, command in enumerate(COMMANDS)))


def at_version_5(change):
    return lambda raw: change(raw) if b'"version":5' in raw else raw


async def test_it_gives_the_last_step_between_any_two_versions(redis, monkeypatch):
    steps = [step async for step in replay(redis, DECIDER, MATCH)]
    for page in (1, 4, 1_000):
        monkeypatch.setattr(streams, "PAGE", page)
        for after, state in enumerate([None, *(step.state for step in steps)]):
            assert await Fold(DECIDER, MATCH, state, after).catch_up(redis, after) is None
            for until in range(after + 1, len(steps) + 1):
                assert await Fold(DECIDER, MATCH, state, after).catch_up(redis, until) == steps[until - 1]


@pytest.mark.parametrize(
    "damage",
    [
        lambda raw: None,
        lambda raw: raw[:-1],
        lambda raw: b"",
        lambda raw: raw + b"\n" + raw,
        lambda raw: raw.replace(b'"format":1', b'"format":2'),
        lambda raw: raw.replace(b'"format":1', b'"format":1,"novel":1'),
        lambda raw: raw.replace(b'"added"', b'"doubled"'),
        lambda raw: raw.replace(b'"stream":"match.0.', b'"stream":"match.0.other'),
    ],
)
async def test_it_names_a_damaged_record_in_the_middle(redis, damage):
    await rewrite(redis, stream_key(), at_version_5(damage))
    with pytest.raises(DamagedStream, match="at version 5"):
        await Fold(DECIDER, MATCH, None).catch_up(redis)


async def test_an_older_format_in_the_middle_is_upcast(redis, monkeypatch):
    expected = await Fold(DECIDER, MATCH, None).catch_up(redis)
    older = at_version_5(
        lambda raw: raw.replace(b'"format":1', b'"format":0').replace(b'"amount":3', b'"amount":30')
    )
    await rewrite(redis, stream_key(), older)

    def in_whole_points(fields):
        return {
            **fields,
            "events": [{**event, "amount": event["amount"] // 10} for event in fields["events"]],
        }

    monkeypatch.setitem(record.UPCASTERS, 0, in_whole_points)
    assert await Fold(DECIDER, MATCH, None).catch_up(redis) == expected
