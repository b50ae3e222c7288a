"""The checker must be able to fail: each harm that it looks for is done to a sound history."""

import pytest
from msgspec.structs import replace

from runebus_contracts.errors import Refusal
from runebus_contracts.gateway import Update
from runebus_contracts.record import Record
from tools.chaos.checker import compare
from tools.chaos.faults import DECK, plan
from tools.chaos.told import Told

WALLET, ACTOR = "wallet.0.ann", "operator.chaos"


def grant(version, balance, id=None):
    command, events = {"type": "grant_runes", "amount": 5}, [{"type": "runes_credited", "balance": balance}]
    return Record(1, id or f"c{version}", WALLET, ACTOR, version, 0, "c", command, events)


FIRST, SECOND = grant(1, 10_005), grant(2, 10_010)
REFUSED = replace(grant(2, 0, "c3"), events=[], error=Refusal("forbidden", "no"))


def violations(heard=(FIRST, SECOND, REFUSED), stored=(FIRST, SECOND), refusals=(REFUSED,), shown=(1, 2)):
    told = Told()
    for record in heard:
        told.hear(ACTOR, record.command, record)
    told.feeds.append([Update(WALLET, version, ({"type": "runes_credited"},)) for version in shown])
    return "\n".join(compare(told, {WALLET: stored}, refusals))


def test_a_sound_history_has_no_violation():
    assert violations() == ""


@pytest.mark.parametrize(
    ("harm", "named"),
    [
        ({"stored": [FIRST]}, "was told of version 2, and the store has 1"),
        ({"stored": [FIRST, grant(2, 10_010, "other")]}, "where the store has something else"),
        ({"stored": [FIRST, SECOND, grant(3, 10_015, "c2")]}, "was applied 2 times"),
        ({"stored": [FIRST, SECOND, grant(3, 10_015, "c3")]}, "was refused as forbidden, and the store says"),
        ({"refusals": []}, "was refused as forbidden, and the store says"),
        ({"heard": [FIRST, SECOND, replace(SECOND, version=1)]}, "two different outcomes"),
        ({"heard": [FIRST]}, "nobody was told"),
        ({"shown": [1, 1, 2]}, "a gap or a repeat"),
        ({"shown": [1, 2, 3]}, "that the store lacks"),
        ({"stored": [FIRST, grant(2, 10_011)]}, "has 10,011 runes, and should have 10,010"),
    ],
)
def test_each_harm_is_named(harm, named):
    assert named in violations(**harm)


def test_a_seed_fixes_the_faults_and_the_first_thirteen_have_every_kind():
    assert plan(7, 200) == plan(7, 200) != plan(8, 200)
    assert len(plan(7, 200)) == 200
    assert {fault.name for fault in plan(7, 13)} == set(DECK)
    assert {fault.name for fault in plan(7, 10)} >= {"fill_disk", "lose_primary", "demote_primary"}


def test_runes_that_an_added_service_pays_are_expected_and_no_others():
    credit = {"type": "runes_credited", "purpose": "prize", "amount": 7, "balance": 10_007}
    streams = {WALLET: [replace(FIRST, actor="service.prizes", events=[credit])]}
    assert list(compare(Told(), streams, [], {"service.prizes"})) == []
    assert list(compare(Told(), streams, [])) == ["player.0.ann has 10,007 runes, and should have 10,000"]
