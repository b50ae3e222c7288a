"""What must hold in every duel, checked over seeded matches."""

from collections import Counter
from functools import reduce

import pytest
from msgspec.structs import replace

from runebus.testing import Table, check_game
from runebus_domain.games.tcg import GAME
from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.commands import Plan
from runebus_domain.kernel import Dice, Turn, plain
from tests.tcg.duels import CONTENT
from tools.benchmarks.tcg_balance import misses, random_deck, study

# A showdown shows a plan's actions even where they leave no mark on the view, as a miss may not.
REVEALS = [events.HandRevealed, events.UnitActed]


def random_decks(seed):
    return {"decks": [random_deck(Dice(f"{seed} {seat}")) for seat in (0, 1)], "stake": 500 + 333 * seed}


def steps(seed, bot):
    """The state before each command, the command, and the table after it."""
    table = Table(GAME, random_decks(seed), seed=seed)
    while table.finished is None:
        before, seat = table.state, table.waiting[0]
        command = table.bot_move(seat, bot)
        assert table.play(seat, command) is table.changes[-1]
        yield before, command, table


def mirrored(state):
    """Statuses name the seat that caused them."""

    def flipped(unit):
        return unit and replace(unit, statuses=tuple(replace(each, by=1 - each.by) for each in unit.statuses))

    sides = tuple(replace(side, field=tuple(map(flipped, side.field))) for side in state.sides[::-1])
    ending = state.ending and replace(state.ending, ranks=state.ending.ranks[::-1])
    return replace(state, sides=sides, lead=1 - state.lead, active=1 - state.active, ending=ending)


def test_the_duel_keeps_every_law_of_a_game():
    coverage = check_game(GAME, [None, random_decks(1), random_decks(2)], matches=6, reveals=REVEALS)
    assert coverage.secrets > 500
    assert {"reversed", "unit_defeated", "match_timed_out"} <= set(coverage.events)


@pytest.mark.parametrize("bot", ["duellist", "random"])
def test_no_rune_and_no_card_is_ever_made_or_lost(bot):
    for seed in range(10):
        setup = random_decks(seed)
        for _, _, table in steps(seed, bot):
            assert sum(side.life + side.winnings for side in table.state.sides) == 2 * setup["stake"]
            for side, deck in zip(table.state.sides, setup["decks"], strict=True):
                cards = [
                    *side.deck,
                    *side.hand,
                    *side.erdtree,
                    *([side.support.card.id] if side.support else []),
                ]
                for _, unit in side.units():
                    cards += [unit.card.id, *(worn.card.id for worn in unit.gear if not worn.copied)]
                    assert 0 < unit.hp <= unit.card.hp
                    assert min(unit.fp, unit.stamina) >= 0
                assert Counter(cards) == {entry["card"]: entry["copies"] for entry in deck}
        assert sum(table.finished.payouts) == 2 * setup["stake"]


@pytest.mark.parametrize("bot", ["duellist", "random"])
def test_swapping_the_seats_mirrors_every_showdown(bot):
    for seed in range(10, 18):
        for before, command, table in steps(seed, bot):
            if isinstance(command, Plan):
                mirror = mirrored(before)
                happened = GAME.decide(mirror, command, Turn(mirror.active, CONTENT, table.match.dice))
                assert reduce(GAME.evolve, happened, mirror) == mirrored(table.state)


def test_a_small_balance_study_conserves_runes_and_its_matches_end():
    report = study(range(24))
    assert (report["matches_that_leak_runes"], report["endings"].get("round_limit", 0)) == (0, 0)
    assert "a card was never played" in misses(report)


def test_the_duellist_beats_random_play():
    wins = [Table(GAME, seed=seed).play_out(["duellist", "random"]).ranks == (1, 2) for seed in range(20)]
    assert sum(wins) >= 17


def test_every_event_and_view_can_be_put_in_words_for_every_viewer():
    silent = set()
    for seed in range(3):
        for _, _, table in steps(seed, "random"):
            for viewer in (0, None):
                assert ("Your hand" in plain(GAME.render(table.view(viewer), CONTENT))) == (viewer == 0)
                shown = [
                    GAME.redact(each, viewer)
                    for each in table.changes[-1].events
                    if type(each) in GAME.events
                ]
                silent |= {type(each) for each in shown if not plain(GAME.describe(each))}
    assert silent == {events.RoundEnded, events.DuelEnded, events.UnitActed}


def test_traits_name_the_deck_and_its_cards():
    state = Table(GAME, {"decks": ["academy", random_deck(Dice("any"))]}).state
    assert [GAME.traits(state, seat)["deck"] for seat in (0, 1)] == [["academy"], ["custom"]]
    assert "Mimic Tear" in GAME.traits(state, 0)["card"]
