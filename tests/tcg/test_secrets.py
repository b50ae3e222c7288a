"""What the opponent and spectators are sent, and what undo can't take back."""

import msgspec
import pytest
from msgspec.structs import replace

from runebus.testing import Table
from runebus_domain.games.tcg import GAME
from runebus_domain.games.tcg.model import events
from runebus_domain.games.tcg.model.commands import Equip, Plan, PlayCard, Summon
from runebus_domain.kernel import Refusal
from runebus_domain.kernel.viewer import visible_events
from tests.tcg.duels import CARDS, CONTENT, ID, deck_of, of, unit

UNDO, REDO = {"type": "undo"}, {"type": "redo"}
PROBES = [
    UNDO,
    REDO,
    Plan(("9",)),
    Plan(("0:light:0",)),
    *(Summon(card, 0, (1, 1)) for card in CONTENT.cards),
]


def staged(hand, field=(), theirs=(), seed=1):
    """Round 2, with seat 0 to play. It holds `hand`, and both have summoned to slots 0, 1 and so on."""
    table = Table(GAME, seed=seed)
    happened = [events.DuelOpened(2000, "marika", 0), events.RoundStarted(2, 0)]
    for seat, (held, names) in enumerate([(hand, field), ((), theirs)]):
        order = tuple(ID[name] for name in (*names, *held, *["Longsword", "Imp"] * 9))
        happened += [events.DeckDealt(seat, len(order), "custom", tuple(CARDS.values()), order)]
        happened += [events.CardsDrawn(seat, len(names) + len(held))]
        happened += [
            events.UnitSummoned(events.Who(seat, slot, name), unit(name)) for slot, name in enumerate(names)
        ]
    table.assume([*happened, events.TurnStarted(0, 1)])
    return table


def bytes_for(table, viewer, since=0):
    """All that a viewer can get: events, its view, its moves, and the refusals of what it might try."""
    told = [visible_events(GAME, change.events, viewer) for change in table.changes[since:]]
    if viewer is None:
        return msgspec.json.encode((told, table.view(None)))
    answers = [each for probe in PROBES if isinstance(each := table.copy().play(viewer, probe), Refusal)]
    return msgspec.json.encode(
        (told, table.view(viewer), table.legal_moves(viewer), table.templates(viewer), answers)
    )


def assert_alike(one, other, since=0):
    assert one.state != other.state
    for viewer in (1, None):
        assert bytes_for(one, viewer, since) == bytes_for(other, viewer, since)


@pytest.mark.parametrize(
    "deck",
    [deck_of("Imp", "Hero")[::-1], deck_of("Troll", "Fia"), deck_of("Imp", "Hero", stars=5)],
    ids=["order", "cards", "upgrades"],
)
def test_matches_that_differ_in_a_seats_deck_and_hand_look_the_same_to_the_others(deck):
    tables = [Table(GAME, {"decks": [each, "academy"]}, seed=4) for each in (deck_of("Imp", "Hero"), deck)]
    for _ in range(5):
        assert_alike(*tables)
        for table in tables:
            table.play(table.waiting[0], Plan())


def test_matches_that_differ_in_a_plan_look_the_same_until_the_showdown():
    tables = [staged(["Law of Regression"], ["Hero", "Imp"], ["Troll"]) for _ in range(2)]
    since = len(tables[0].changes)
    tables[0].play(0, Plan())
    tables[1].play(0, Plan(("0:dodge", "1:light:0", f"hand:arm:{ID['Law of Regression']}")))
    assert_alike(*tables, since)
    for table in tables:
        table.play(1, Summon(ID["Imp"], 3))
    assert_alike(*tables, since)
    for table in tables:
        table.play(1, Plan())
    assert bytes_for(tables[0], None, since) != bytes_for(tables[1], None, since)


def test_an_armed_counter_that_does_not_fire_stays_secret_after_the_showdown():
    tables = [staged(["Law of Regression"], ["Hero"]) for _ in range(2)]
    for table, orders in zip(tables, [(), (f"hand:arm:{ID['Law of Regression']}",)], strict=True):
        table.play(0, Plan(orders))
        table.play(1, Plan())
    assert_alike(*tables)


def test_a_search_does_not_show_what_was_taken():
    tables = [staged(["Stonesword Key"]) for _ in range(2)]
    for table, name in zip(tables, ["Club", "Buckler"], strict=True):
        table.assume(
            [events.DeckDealt(0, 3, "custom", tuple(CARDS.values()), (ID["Club"], ID["Buckler"], ID["Imp"]))]
        )
        table.play(0, PlayCard(ID["Stonesword Key"], ID[name]))
        assert ID[name] in table.state.sides[0].hand
    assert_alike(*tables)


def test_not_even_its_owner_sees_the_order_of_a_deck():
    table = Table(GAME, seed=2)
    ours = table.state.sides[0]
    shuffled = replace(table.state, sides=(replace(ours, deck=ours.deck[::-1]), table.state.sides[1]))
    assert GAME.view(shuffled, 0) == table.view(0)
    assert [
        each.order for each in of(events.DeckDealt, visible_events(GAME, table.changes[0].events, 0))
    ] == [(), ()]


def test_a_revealed_hand_is_shown_to_the_opponent_and_not_to_spectators():
    table = staged(["Telescope"])
    table.assume([events.CardsDrawn(1, 1)])
    happened = table.play(0, PlayCard(ID["Telescope"])).events
    shown = [of(events.HandRevealed, visible_events(GAME, happened, viewer))[0].cards for viewer in (0, None)]
    assert ([card.name for card in shown[0]], shown[1]) == (["Longsword"], None)


def test_deployments_are_undone_and_redone_exactly():
    table = staged(["Club", "Estoc", "Margit the Fell Omen", "Melina"], ["Hero"])
    moves = [Equip(ID["Club"], 0), Equip(ID["Estoc"], 0), Summon(ID["Margit the Fell Omen"], 0, (0,))]
    states = [table.state]
    for move in [*moves, {"type": "place_support", "card": ID["Melina"]}]:
        table.play(0, move)
        states.append(table.state)
    assert [table.play(0, UNDO) and table.state for _ in range(4)] == states[-2::-1]
    assert [table.play(0, REDO) and table.state for _ in range(4)] == states[1:]


@pytest.mark.parametrize(
    "barrier",
    [
        Summon(ID["Wolf"], 1),
        PlayCard(ID["Stonesword Key"], ID["Longsword"]),
        Summon(ID["Patches"], 1),
        Plan(),
    ],
    ids=["draw", "search", "look", "turn"],
)
def test_undo_past_a_draw_a_search_a_look_or_the_end_of_a_turn_is_refused(barrier):
    table = staged(["Wolf", "Stonesword Key", "Patches", "Club"], ["Hero"])
    table.play(0, Equip(ID["Club"], 0))
    assert not isinstance(table.play(0, barrier), Refusal)
    assert [table.play(seat, UNDO).code for seat in (0, 1)] == ["nothing_to_undo"] * 2


def test_no_sequence_of_undos_changes_a_roll():
    outcomes = set()
    for seed in range(8):
        showdowns = set()
        for detours in range(3):
            table = staged(["Club", "Reduvia", "Troll"], ["Hero"], ["Troll"], seed)
            for move in [Equip(ID["Club"], 0), Summon(ID["Troll"], 2), UNDO, UNDO, REDO, UNDO] * detours:
                assert not isinstance(table.play(0, move), Refusal)
            table.play(0, Equip(ID["Reduvia"], 0))
            table.play(0, Plan(("0:light:0",)))
            showdowns.add(msgspec.json.encode(table.play(1, Plan(("0:light",))).events))
        assert len(showdowns) == 1
        outcomes |= showdowns
    assert len(outcomes) > 1
