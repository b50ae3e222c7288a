import datetime
import itertools
import random
import secrets
import uuid
from time import monotonic, time

import pytest
from msgspec.structs import force_setattr, replace

from runebus.matches.scenario import parse_scenario, run_scenario
from runebus.testing import Law, LawBroken, SetupRefused, check_game, check_scenario
from runebus_domain.games.elementar import GAME as ELEMENTAR
from runebus_domain.kernel import Refusal, Teaching, UndoPolicy, show_event
from tests.elementar.playouts import FRAIL
from tests.kit import cards
from tests.kit.example import lowball

LOWBALL, CARDS = lowball.GAME, cards.GAME
DECLARED = {"reveals": [cards.Peeked]}


def caught(game, law, most_lines, **declared):
    """The failure, once its printed scenario has been seen to fail in the same way."""
    with pytest.raises(LawBroken) as found:
        check_game(game, **declared)
    failure = found.value
    assert failure.law == law, failure
    assert str(failure).endswith(failure.scenario)
    assert len(failure.scenario.splitlines()) <= most_lines, failure
    with pytest.raises(LawBroken) as again:
        check_scenario(game, failure.scenario, **declared)
    assert again.value.law == law
    return failure


def simulated(game, failure):
    return list(run_scenario(parse_scenario(failure.scenario), {game.name: game}))


def deciding(game, alter):
    """`alter` gets the state and the events of each accepted move."""

    def decide(state, command, turn):
        events = game.decide(state, command, turn)
        return events if isinstance(events, Refusal) else alter(state, events)

    return replace(game, decide=decide)


def test_the_example_passes_and_the_matches_take_every_detour():
    coverage = check_game(LOWBALL)
    assert coverage.secrets > 1000
    assert {"reversed", "match_timed_out", "seat_resigned", "round_ended"} <= set(coverage.events)


def test_elementar_passes():
    setups = [{"round_limit": 12}, {"factions": ["fire", "air"], "round_limit": 12}]
    assert check_game(ELEMENTAR, setups, matches=8, content=FRAIL).events["unit_died"]


@pytest.mark.long
def test_open_rolls_and_open_parts_of_secret_moves_raise_no_alarm():
    assert check_game(CARDS, matches=40, **DECLARED).secrets > 1000


def test_a_wrong_revert_is_caught_and_sim_shows_it():
    game = replace(LOWBALL, revert=lambda state, event: state)
    start, _, undone = simulated(game, caught(game, Law.UNDO, 3))
    assert undone["ok"]
    assert undone["state"] != start["state"]


def test_a_revert_that_is_wrong_only_late_is_shrunk_to_what_it_needs():
    def revert(state, event):
        return state if state.turn >= 3 else CARDS.revert(state, event)

    caught(replace(CARDS, revert=revert), Law.UNDO, 7, **DECLARED)


def test_an_event_that_is_not_redacted_is_caught():
    failure = caught(replace(LOWBALL, redact=show_event), Law.SECRECY, 2)
    assert "state.bids" in str(failure)
    assert "bid_made.number is 4, not 1" in str(failure)


def showing(kind, to=(0, 1, None)):
    def redact(event, seat):
        return event if isinstance(event, kind) and seat in to else cards.redact(event, seat)

    return replace(CARDS, redact=redact)


def shouting(number):
    def alter(state, events):
        return [*events, cards.Shouted(number(state))] if events == [cards.Marked()] else events

    return deciding(CARDS, alter)


def refusing_with_the_top_card(state, command, turn):
    events = cards.decide(state, command, turn)
    return Refusal(events.code, f"{state.deck[0]} is next") if isinstance(events, Refusal) else events


def hint_of_parity(event, seat):
    hidden = isinstance(event, cards.Drew) and event.seat != seat
    return replace(event, card=event.card % 2) if hidden else cards.redact(event, seat)


def templates_from_the_deck(state, seat, content):
    return [replace(each, budget=state.deck[-1]) for each in cards.templates(state, seat, content)]


LEAKS = {
    "the shuffle": showing(cards.Shuffled),
    "a draw": showing(cards.Drew),
    "a draw, to spectators only": showing(cards.Drew, to=[None]),
    "a plan": showing(cards.Planned),
    "one bit of a draw": replace(CARDS, redact=hint_of_parity),
    "an old secret in a later event": shouting(lambda state: sum(state.hands[0])),
    "a refusal": replace(CARDS, decide=refusing_with_the_top_card),
    "a template": replace(CARDS, templates=templates_from_the_deck),
}


@pytest.mark.long
@pytest.mark.parametrize("game", LEAKS.values(), ids=LEAKS)
def test_a_leak_is_caught(game):
    caught(game, Law.SECRECY, 6, **DECLARED)


def test_a_peek_is_a_leak_unless_it_is_declared():
    assert "peeked" in str(caught(CARDS, Law.SECRECY, 2))


def test_a_move_that_shows_a_secret_must_not_be_undoable():
    def view(state, seat):
        return (cards.view(state, seat), state.deck[0] if state.marks else None)

    assert "can be undone" in str(caught(replace(CARDS, view=view), Law.SECRECY, 2, **DECLARED))


def test_a_declared_peek_must_not_be_undoable():
    game = replace(CARDS, undo=UndoPolicy(reversible=(cards.Marked, cards.Peeked)))
    assert "can be undone" in str(caught(game, Law.SECRECY, 2, **DECLARED))


IMPURE = {
    "time": time,
    "monotonic": monotonic,
    "today": datetime.date.today,
    "now": datetime.datetime.now,
    "random": random.random,
    "choice": lambda: random.choice("ab"),
    "unseeded": random.Random,
    "secrets": secrets.token_hex,
    "uuid": uuid.uuid4,
}


@pytest.mark.parametrize("read", IMPURE.values(), ids=IMPURE)
def test_reading_the_clock_or_global_randomness_is_caught_even_if_it_changes_nothing_today(read):
    failure = caught(deciding(LOWBALL, lambda state, events: read() and events), Law.DETERMINISM, 2)
    assert __file__ in str(failure)


@pytest.mark.parametrize("field", ["evolve", "result", "legal_moves", "view", "redact", "revert", "timeout"])
def test_the_clock_is_noticed_in_every_function(field):
    def rule(*arguments):
        time()
        return getattr(LOWBALL, field)(*arguments)

    caught(replace(LOWBALL, **{field: rule}), Law.DETERMINISM, 3)


def test_a_seeded_generator_of_ones_own_is_fine():
    game = deciding(LOWBALL, lambda state, events: random.Random(state.round).random() and events)
    assert check_game(replace(game, max_seats=2), matches=2).matches == 2


def test_a_global_counter_is_caught():
    counter = itertools.count()
    caught(shouting(lambda state: next(counter)), Law.DETERMINISM, 2, **DECLARED)


def test_a_listed_move_that_is_refused_is_caught():
    game = replace(LOWBALL, legal_moves=lambda state, seat, content: [lowball.Bid(1), lowball.Bid(6)])
    assert simulated(game, caught(game, Law.LEGAL_MOVES, 2))[-1]["error"].code == "bad_number"


def test_a_template_whose_smallest_fill_is_refused_is_caught():
    def decide(state, command, turn):
        is_empty = isinstance(command, cards.Plan) and not command.cards and state.hands[turn.seat]
        return Refusal("empty", "plan something") if is_empty else cards.decide(state, command, turn)

    caught(replace(CARDS, decide=decide), Law.LEGAL_MOVES, 4, **DECLARED)


def test_an_unlisted_move_that_is_accepted_is_caught_unless_it_is_declared():
    def legal_moves(state, seat, content):
        return lowball.legal_moves(state, seat, content)[seat:]

    game = replace(LOWBALL, max_seats=2, legal_moves=legal_moves)
    assert simulated(game, caught(game, Law.LEGAL_MOVES, 2))[-1]["ok"]
    assert check_game(game, matches=2, unlisted=[lowball.Bid]).matches == 2


def test_a_match_in_which_nobody_can_move_is_caught():
    def legal_moves(state, seat, content):
        return lowball.legal_moves(state, seat, content) if state.round == 1 else []

    caught(replace(LOWBALL, legal_moves=legal_moves), Law.TERMINATION, 3)


def test_a_match_that_never_ends_is_caught():
    game = replace(LOWBALL, result=lambda state: None)
    with pytest.raises(LawBroken, match="hasn't ended after 50") as found:
        check_game(game, max_steps=50)
    with pytest.raises(LawBroken, match="hasn't ended after 50"):
        check_scenario(game, found.value.scenario, play_on=50)


def test_a_long_move_that_never_ends_is_caught(monkeypatch):
    monkeypatch.setattr("runebus.matches.table.MAX_STEPS", 20)
    caught(replace(CARDS, carry_on=lambda *_: [cards.Burned(1)]), Law.TERMINATION, 2, **DECLARED)


def test_changing_the_old_state_is_caught():
    def evolve(state, event):
        force_setattr(state, "round", state.round + isinstance(event, lowball.BidMade))
        return lowball.evolve(state, event)

    caught(replace(LOWBALL, evolve=evolve), Law.IMMUTABILITY, 2)


def test_a_state_that_a_snapshot_changes_is_caught():
    def evolve(state, event):
        state = lowball.evolve(state, event)
        return replace(state, scores=list(state.scores))

    assert "tuple" in str(caught(replace(LOWBALL, evolve=evolve), Law.REPLAY, 2))


def test_an_event_that_is_not_listed_is_caught():
    caught(replace(LOWBALL, events=(lowball.BidMade,)), Law.WIRE, 3)


def test_a_move_that_json_changes_is_caught():
    caught(replace(LOWBALL, legal_moves=lambda *_: [lowball.Bid("1")]), Law.WIRE, 2)


def test_a_crash_keeps_its_traceback():
    game = deciding(LOWBALL, lambda state, events: 1 // (2 - state.round) and events)
    assert isinstance(caught(game, Law.NO_CRASH, 4).__cause__, ZeroDivisionError)


def test_a_setup_that_suits_no_seat_count_is_an_error_and_not_a_pass():
    with pytest.raises(SetupRefused, match="bad_setup"):
        check_game(LOWBALL, [{"colour": "red"}])


def test_teaching_that_could_not_be_shown_is_caught():
    numbered = replace(LOWBALL, teaching=Teaching(label=lambda view, seat, content: seat))
    assert "a string or None, not 0" in str(caught(numbered, Law.WIRE, 6))
    with pytest.raises(AssertionError, match="beginner_bot is 'gentle'"):
        check_game(replace(LOWBALL, teaching=Teaching(beginner_bot="gentle")))
