"""Each fault is planted in the events of a sound tournament."""

import msgspec
import pytest
from msgspec.structs import replace

from runebus_contracts import inventory, ledger, match
from runebus_contracts import tournaments as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.messages import type_name
from runebus_domain.kernel import Change
from runebus_domain.tournaments.check import Tournaments
from tests.tournaments.hall import Hall

TYPES = {
    type_name(each): each
    for each in (
        *messages.EVENTS,
        *ledger.MOVEMENTS,
        inventory.BundleGiven,
        match.MatchCreated,
        match.MatchFinished,
    )
}


@pytest.fixture(scope="module")
def history():
    hall = Hall("swiss", 3, rounds=2, fee=100, prizes=(Bundle(items={"golden_rune": 1}),))
    hall.play_out()
    return [
        (stream, msgspec.convert(event, TYPES[event["type"]]))
        for kind in Tournaments().kinds
        for stream in hall.bus.streams(kind)
        for record in hall.bus.records(stream)
        for event in record.events
        if event["type"] in TYPES
    ]


def differences(history, settled_before=1):
    check = Tournaments()
    for stream, event in history:
        check.see(stream, Change(1, "service.test", 0, (event,)))
    return "\n".join(fault for _, fault in check.differences(settled_before))


def planted(history, wanted, change, **fields):
    """The last such event is replaced with those that `change` gives."""
    at = max(
        index
        for index, (_, event) in enumerate(history)
        if isinstance(event, wanted) and all(getattr(event, name) == value for name, value in fields.items())
    )
    stream, event = history[at]
    return [*history[:at], *((stream, each) for each in change(event)), *history[at + 1 :]]


def twice(event):
    return [event, event]


def lost(event):
    return []


def with_table(change):
    return lambda event: [replace(event, standings=tuple(change(event.standings)))]


def test_a_sound_tournament_has_no_differences(history):
    assert differences(history) == ""


@pytest.mark.parametrize(
    ("wanted", "change", "fields", "fault"),
    [
        (messages.RoundPaired, twice, {}, "must be paired once"),
        (messages.RoundPaired, twice, {}, "met twice"),
        (messages.RoundPaired, twice, {}, "had two byes"),
        (
            messages.RoundPaired,
            lambda e: [replace(e, boards=(*e.boards, e.boards[0][:1]))],
            {},
            "a board too many",
        ),
        (messages.BoardDecided, lost, {}, "before each board had its result"),
        (match.MatchFinished, lambda e: [replace(e, ranks=e.ranks[::-1])], {}, "isn't that of match."),
        (match.MatchFinished, lost, {}, "hasn't finished"),
        (messages.TournamentFinished, with_table(lambda t: t[1:]), {}, "each entrant once"),
        (
            messages.TournamentFinished,
            with_table(lambda t: [replace(t[0], points=9), *t[1:]]),
            {},
            "results make",
        ),
        (messages.TournamentFinished, with_table(reversed), {}, "ranks don't follow"),
        (ledger.RunesCredited, twice, {"purpose": "prize"}, "is 300, but their wallet has 600"),
        (ledger.RunesCredited, lost, {"purpose": "prize"}, "its escrow holds 300 runes"),
        (ledger.RunesDebited, lost, {"purpose": "entry_fee"}, "is 100, but their wallet has 0"),
        (messages.EntrantJoined, lost, {}, "has had no answer"),
        (inventory.BundleGiven, twice, {}, "was given 2"),
        (inventory.BundleGiven, lost, {}, "was given 0"),
    ],
)
def test_a_planted_fault_is_found(history, wanted, change, fields, fault):
    assert fault in differences(planted(history, wanted, change, **fields))


def test_a_result_that_never_reached_a_running_tournament_is_found(history):
    running = planted(history, messages.TournamentFinished, lost)
    assert "hasn't heard" in differences(planted(running, messages.BoardDecided, lost, outcome="played"))


def test_a_prize_that_is_on_its_way_is_no_difference(history):
    assert differences(planted(history, ledger.RunesCredited, lost, purpose="prize"), settled_before=0) == ""
