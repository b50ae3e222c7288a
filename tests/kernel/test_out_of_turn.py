"""Offers of a draw, and asides."""

import msgspec
import pytest
from msgspec.structs import replace

from runebus.host.games import find_game
from runebus.testing import LawBroken, Table, check_game
from runebus_contracts.match import (
    ForkMatch,
    MatchAcceptDraw,
    MatchAside,
    MatchAsideMade,
    MatchDeclineDraw,
    MatchOfferDraw,
    Redo,
    Resign,
    TimeBank,
    Undo,
)
from runebus_domain.kernel import Aside, Context, Refusal
from runebus_domain.kernel.decider import handle
from runebus_domain.kernel.opening import decide_fork
from runebus_domain.kernel.side import side_of
from tests.support import tally
from tests.support.tally import Add, Added

ASIDES = {"hi": Aside("Hello!"), "point": Aside("Look at", lambda view, seat: [f"N{view.total}"])}
GAME = replace(tally.GAME, draws=True, asides=ASIDES, commands=(Add, tally.Roll))
OFFER, ACCEPT, DECLINE, HI = MatchOfferDraw(), MatchAcceptDraw(), MatchDeclineDraw(), MatchAside("hi")


def table_with(seats=2, game=GAME, **created):
    table = Table(game, seats=seats, turn_seconds=600)
    table._match = replace(table.match, created=replace(table.match.created, **created))
    return table


def labels(table, seat):
    return [each.label for each in side_of(table.game, table.match, seat, len(table.changes)).actions]


@pytest.mark.parametrize("answer", [ACCEPT, OFFER])
def test_an_accepted_offer_is_a_draw_that_returns_the_stakes(answer):
    table = table_with(stake=70)
    table.play(0, OFFER)
    assert (labels(table, 0), labels(table, 1)[:2]) == (["Hello!", "Look at"], ["Accept the draw", "Decline"])
    assert table.play(0, ACCEPT).code == "no_draw_offer"
    table.play(1, answer)
    assert (table.finished.ranks, table.finished.reason, table.finished.payouts) == (
        (1, 1),
        "agreement",
        (70, 70),
    )
    assert table.play(0, HI).code == "match_finished"


@pytest.mark.parametrize(
    "ending", [lambda table: table.play(1, DECLINE), lambda table: table.play(1, Add()), Table.time_out]
)
def test_an_offer_ends_when_it_is_declined_or_played_past_or_time_runs_out(ending):
    table = table_with(game=replace(GAME, timeout=lambda *_: Add()))
    table.play(0, OFFER), ending(table)
    assert table.play(1, ACCEPT).code == "no_draw_offer"


def test_an_offer_stands_through_its_makers_own_move_and_the_others_asides():
    table = table_with()
    table.play(0, OFFER), table.play(0, Add()), table.play(1, HI), table.play(1, ACCEPT)
    assert table.finished.reason == "agreement"


def test_every_person_of_every_team_must_agree_and_no_bot_is_asked():
    table = table_with(4, teams=(0, 1, 0, 1), bots=(None, None, None, "random"))
    assert table.play(0, OFFER).events[0].awaited == (1, 2)
    table.play(1, ACCEPT)
    assert table.finished is None
    table.play(2, ACCEPT)
    assert table.finished.ranks == (1, 1, 1, 1)


def test_there_is_no_draw_against_bots_alone_nor_in_a_game_without_draws():
    for table in (
        table_with(4, teams=(0, 1, 0, 1), bots=(None, "random", None, "random")),
        table_with(game=tally.GAME),
    ):
        assert table.play(0, OFFER).code == "no_draw"
        assert "Offer a draw" not in labels(table, 0)


def test_a_seat_that_is_out_has_no_say_and_no_share():
    table = Table(find_game("elementar"), {"factions": ["air", "water", "fire"]})
    table.play(1, Resign())
    assert table.play(1, OFFER).code == "no_draw"
    table.play(0, OFFER), table.play(2, ACCEPT)
    assert table.finished.ranks == (1, 3, 1)


def test_a_seat_that_left_to_a_bot_still_loses():
    table = table_with(3, stand_in="random", stake=10)
    table.play(1, Resign()), table.play(0, OFFER), table.play(2, ACCEPT)
    assert (table.finished.ranks, table.finished.payouts) == ((1, 2, 1), (15, 0, 15))


def test_offers_are_limited_and_need_play_between_them():
    table = table_with()
    for _ in range(5):
        table.play(0, OFFER), table.play(1, DECLINE), table.wait(2), table.play(0, HI)
        assert table.play(0, OFFER).code == "too_many_draw_offers"
        table.play(1, Add())
    assert "5 times" in table.play(0, OFFER).message


def test_a_draw_is_no_way_round_the_ladders_fewest_turns():
    table = table_with(game=replace(GAME, waiting=lambda state: (state.total % 2,)), min_turns=2)
    for seat in (0, 1, 0, 1):
        assert "too early" in table.play(seat, OFFER).message
        table.play(seat, Add())
    assert not isinstance(table.play(0, OFFER), Refusal)


@pytest.mark.parametrize("command", [HI, OFFER])
def test_neither_touches_the_game_the_clocks_the_attendance_or_undo(command):
    table = Table(GAME, turn_seconds=30, bank=TimeBank(60, 5))
    table.play(0, Add(1)), table.play(0, Add(2)), table.play(0, Undo()), table.wait(5)
    before = table.match
    table.play(1, command)
    assert table.match.side is not None
    assert replace(table.match, side=None) == before
    assert table.play(0, Redo()).events == (Added(2, 3),)


def test_neither_makes_a_move_stale_but_a_move_still_does():
    table = table_with()
    table.play(0, Add()), table.play(1, HI), table.play(1, OFFER), table.play(0, DECLINE)

    def accepted():
        context = Context("match.0.a", len(table.changes), "seat.0", 0, table._sources)
        tries = {
            each: handle(table.decider, table.match, {"type": "add"}, context, each) for each in range(9)
        }
        return [each for each, outcome in tries.items() if not isinstance(outcome, Refusal)]

    assert accepted() == [2, 3, 4, 5]
    table.play(0, Add())
    assert accepted() == [6]
    table.play(0, HI)
    assert accepted() == [6, 7]


def test_asides_are_limited_in_rate_and_number_for_each_seat():
    table = Table(GAME)
    for _ in range(100):
        assert table.play(0, HI).events == (MatchAsideMade(0, "hi", "Hello!"),)
        assert table.play(0, HI).code == "too_many_asides"
        table.wait(2)
    assert (table.play(0, HI).code, labels(table, 0)) == ("too_many_asides", ["Offer a draw"])
    assert table.play(1, HI).events


def test_an_aside_takes_only_the_games_names_and_targets_however_they_are_typed():
    table = Table(GAME)
    for command in (
        MatchAside("bye"),
        MatchAside("hi", "N0"),
        MatchAside("point"),
        MatchAside("point", "N1"),
    ):
        assert table.play(0, command).code == "unknown_aside"
    assert table.play(0, MatchAside("Point ", "n0")).events == (MatchAsideMade(0, "point", "Look at", "N0"),)
    assert not {type(move) for move in table.legal_moves(1)} & {MatchAside, MatchOfferDraw}


def test_a_fork_has_no_bank_no_asides_and_no_offer():
    table = Table(GAME, bank=TimeBank(60))
    (
        table.play(0, Add(1)),
        table.play(0, Add(2)),
        table.play(1, HI),
        table.play(1, OFFER),
        table.play(0, Undo()),
    )
    past = [event for change in table.changes for event in change.events]
    table._sources.entropy = lambda: "new"
    context = Context("match.0.b", 0, "operator.a", 0, table._sources)
    created, *rest = decide_fork(GAME, past, ForkMatch("match.0.a", 6), context).events
    assert (created.bank, rest) == (None, [past[1], Added(1, 1)])


def test_a_match_without_them_is_stored_as_it_was():
    stored = msgspec.json.encode(Table(GAME, turn_seconds=5).changes[0].events)
    assert b"bank" not in stored
    assert stored.endswith(b'{"type":"match_deadline_set","due":5000,"since":0}]')


def meddle(view, seat):
    msgspec.structs.force_setattr(view, "total", view.total + 1)
    return []


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"asides": {"poke": Aside("Poke", meddle)}}, "changed the state"),
        ({"asides": {"poke": Aside("Poke", lambda view, seat: [7])}}, "texts of 1 to 64 characters"),
        ({"resign": lambda state, turn: [], "max_seats": 3}, "is_out"),
    ],
)
def test_the_kit_catches_an_aside_that_changes_the_play_and_a_leaver_who_would_be_asked(changes, cause):
    with pytest.raises(LawBroken, match=cause):
        check_game(replace(GAME, **changes), [{"goal": 9}], matches=2)
