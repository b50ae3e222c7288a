import pytest
from msgspec.structs import replace

from runebus.testing import SetupRefused, Table
from runebus_contracts.match import MatchFinished, Resign, Reversed, SeatResigned, Undo
from runebus_domain.kernel import Command, Event, Game, Result, UndoPolicy
from runebus_domain.kernel.dice import seed_hash
from runebus_domain.kernel.viewer import update_for, visible_events
from tests.support.tally import GAME, Add, Added, Rolled


def test_a_match_shows_its_seeds_hash_at_the_start_and_the_seed_at_the_end():
    table = Table(GAME, {"goal": 1}, seed="secret")
    created = visible_events(GAME, table.changes[0].events, 0)[0]
    finished = visible_events(GAME, table.play(0, Add()).events, None)[-1]

    assert (created.seed, created.seed_hash) == (None, seed_hash("secret"))
    assert finished == MatchFinished((1, 1), "goal", (0, 0), (0, 0), "secret")


def test_a_game_shows_nothing_unless_it_says_so():
    required = ("name", "state", "commands", "events", "initial", "decide", "evolve", "legal_moves")
    game = Game(**{name: getattr(GAME, name) for name in required}, result=lambda state: None)
    table = Table(game)
    update = update_for(game, "match.0.a", table.match, table.play(0, Add()), 0)
    assert (update.version, update.events, update.view) == (2, (), None)


def test_a_reversal_is_redacted_as_its_event_is():
    game = replace(GAME, redact=lambda event, seat: [event, Added(0, 0), None][seat])
    table = Table(game, seats=3)
    table.play(0, Add(3))
    events = table.play(0, Undo()).events
    seen = [visible_events(game, events, seat) for seat in range(3)]
    assert seen == [(Reversed(Added(3, 3)),), (Reversed(Added(0, 0)),), ()]


def test_by_default_a_resignation_ends_the_match_with_that_seat_last():
    table = Table(GAME, seats=3)
    assert table.play(1, Resign()).events == (
        SeatResigned(1),
        MatchFinished((1, 3, 1), "resignation", (0, 0, 0), (0, 0, 0), "0"),
    )


def test_the_number_of_seats_is_checked():
    with pytest.raises(SetupRefused, match="tally takes 2 to 8 seats, not 9"):
        Table(GAME, seats=9)


class Stray(Event, frozen=True):
    pass


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (
            {
                "decide": lambda *_: [Stray()],
                "evolve": lambda state, event: state,
                "result": lambda state: None,
            },
            "stray",
        ),
        ({"decide": lambda *_: [Rolled(1.5)]}, "Expected `int`"),
        ({"result": lambda state: Result((1,), "short") if state.total else None}, "one rank"),
    ],
)
def test_what_could_not_be_replayed_is_never_accepted(changes, cause):
    table = Table(replace(GAME, **changes))
    with pytest.raises(ValueError, match=cause):
        table.play(0, Add())
    assert len(table.changes) == 1


class MatchPaused(Event, frozen=True):
    pass


class OwnUndo(Command, frozen=True, tag="undo"):
    pass


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"commands": (OwnUndo,)}, "'undo' is reserved"),
        ({"events": (Added, MatchPaused)}, "'match_paused' is reserved"),
        ({"commands": (Add, Add)}, "two messages"),
        ({"revert": None}, "need a `revert`"),
        ({"undo": UndoPolicy((Stray,))}, "missing from `events`"),
        ({"name": "Two Words"}, "lower-case"),
        ({"bots": {"two words": None}}, "a bot's name"),
        ({"min_seats": 9}, "seats"),
    ],
)
def test_a_mistake_in_a_game_is_named_when_it_is_defined(changes, cause):
    with pytest.raises(ValueError, match=cause):
        Game(**{**{name: getattr(GAME, name) for name in GAME.__struct_fields__}, **changes})
