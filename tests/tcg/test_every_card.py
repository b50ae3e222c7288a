"""No card is dead weight: each of its moves and effects, tried in play, does what its text says."""

import re

import pytest
from msgspec.structs import replace

from runebus_domain.games.tcg import GAME
from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.cards import GEAR
from runebus_domain.games.tcg.model.commands import Activate, PlaceSupport, PlayCard
from tests.tcg.duels import CARDS, CONTENT, Duel, of, side, unit

OUTCOMES = {
    "damage": events.UnitHurt,
    "bleed": events.UnitHurt,
    "heal": events.UnitHealed,
    "restore": events.FpRestored,
    "poison": events.StatusGained,
    "boost": events.StatusGained,
    "search": events.CardFound,
    "recall": events.CardRecalled,
    "reveal": events.HandRevealed,
    "banish": events.SupportLeft,
    "offer": events.SummonGranted,
}
DUMMY = replace(CARDS["Troll"], hp=5000)
EFFECTS = [(card, each) for card in CARDS.values() for each in card.effects if each.do != "cancel"]
MOVES = [(card, move) for card in CARDS.values() for move in card.moves]


def bearer(card, **changes):
    """The card itself if it is a unit, and otherwise a Hero who has it and whatever it needs."""
    if card.is_unit:
        return unit(card, **changes)
    needs = ["Arrow"] if card.bow else {"ammunition": ["Longbow"], "ashes": ["Club"]}.get(card.category, [])
    return unit("Hero", card, *needs, **changes)


def arena(ours, hand=(), support=None):
    field = {0: unit("Hero", hp=1, fp=0), **({2: ours} if ours else {})}
    ours = side(field, hand, deck=["Club", "Hero"] * 9, erdtree=["Imp"], support=support)
    duel = Duel(ours, side({2: unit(DUMMY)}, support="Boc the Seamster"))
    duel.dice.lucky = lambda label: True
    return duel


def act(duel, action, theirs=""):
    options = GAME.templates(duel.state, 0, CONTENT)[0].options
    return duel.round(next(each.value for each in options if each.value.startswith(f"2:{action}")), theirs)


def first_move(duel, kind):
    return duel.send(
        next(each for each in GAME.legal_moves(duel.state, 0, CONTENT) if isinstance(each, kind))
    )


def trigger(card, when):
    if when == "summon" and card.is_unit:
        duel = arena(None, [card.name])
        duel.state = replace(duel.state, offerings=5)
        return duel.summon(card.name, 2)
    if when == "play":
        return first_move(arena(None, [card.name]), PlayCard)
    if card.support:
        duel = arena(None, [card.name])
        return first_move(duel, PlaceSupport) + duel.round()
    duel = arena(bearer(card, hp=1, fp=0))
    if when == "activate":
        return first_move(duel, Activate)
    if when in ("round", "death"):
        return duel.round(theirs="2:light" * (when == "death"))
    return act(duel, "item" if when == "use" else "light")


def assert_happened(effect, happened, card):
    assert not effect.amount or str(abs(effect.amount)) in re.findall(r"\d+", card.text)
    if effect.do == "draw":
        assert effect.amount in [each.count for each in of(events.CardsDrawn, happened) if each.seat == 0]
    elif effect.do in ("poison", "boost"):
        assert effect in [each.status.effect for each in of(events.StatusGained, happened)]
    elif effect.amount:
        outcomes = of(OUTCOMES[effect.do], happened)
        assert effect.amount in [each.amount for each in outcomes if each.source == card.name]
    else:
        assert of(OUTCOMES[effect.do], happened)


@pytest.mark.parametrize(
    ("card", "effect"), EFFECTS, ids=[f"{card.name}: {each.do}" for card, each in EFFECTS]
)
def test_each_effect_does_what_the_text_says(card, effect):
    if effect.when != "always":
        assert_happened(effect, trigger(card, effect.when), card)
        return
    bare = replace(card, effects=())
    duels = [arena(unit("Hero"), support=card.name), arena(unit("Hero"))]
    duels = duels if card.support else [arena(bearer(card)), arena(bearer(bare))]
    with_it, without = (getattr(duel.stats(0, 2), effect.stat) for duel in duels)
    assert with_it - without == effect.amount
    assert f"{effect.amount:+}" in card.text


def test_each_move_can_be_afforded_and_does_what_the_text_says():
    for card, move in MOVES:
        duel = arena(bearer(replace(card, moves=(move,)), charged=True))
        happened = act(duel, move.kind)
        assert of(events.UnitActed, happened)[0].move == move.name
        assert any(each.cause == "attack" for each in of(events.UnitHurt, happened)) == bool(move.power)
        assert re.search(rf"{move.name} \({move.kind}\): [^.]*\b{move.chance}% success", card.text)
        for effect in move.effects:
            assert_happened(effect, happened, card)


def test_the_stats_of_each_piece_of_gear_reach_its_bearer():
    for card in (each for each in CARDS.values() if each.category in GEAR):
        bare = replace(card, stats=type(card.stats)())
        with_it, without = (arena(bearer(each)).stats(0, 2) for each in (card, bare))
        assert (with_it != without) == (card != bare), card.name


def test_each_boss_has_a_choice_of_moves_and_tributes_that_exist():
    for boss in (card for card in GAME.collection.cards(CONTENT) if card.category == "bosses"):
        assert min(len(boss.choices["light"]), len(boss.choices["heavy"])) >= 2
        assert any(CARDS[boss.name].tribute.tag in card.tags for card in CARDS.values())


def test_a_text_in_full():
    assert CARDS["Kukri"].text == (
        "As an action: deal 70 damage to each foe in front. "
        "As an action: 50% chance to deal 120 blood loss to each foe in front. Used once."
    )
