import pytest
from msgspec import Struct
from msgspec.structs import replace

from examples.connect_four.connect_four import GAME as CONNECT_FOUR
from examples.connect_four.connect_four import Drop
from runebus.bus.budget.games import with_budget
from runebus.testing import Law, LawBroken, Table, check_game
from runebus_domain.games.army import GAME as ARMY
from runebus_domain.games.elementar import GAME as ELEMENTAR
from runebus_domain.games.race import GAME as RACE
from runebus_domain.kernel import Command, Event, Game, Result, bots_of, show_event, show_state
from runebus_domain.kernel.search import STRENGTHS
from tests.kit.example import lowball


def guess_bids(view, seat, dice):
    bids = [
        dice.pick(lowball.NUMBERS, n) if bid == lowball.HIDDEN else bid for n, bid in enumerate(view.bids)
    ]
    return replace(view, bids=tuple(bids))


LOWBALL = replace(lowball.GAME, guess=guess_bids)


class Picks(Struct, frozen=True):
    made: tuple[str, ...] = ()


class Pick(Command, frozen=True):
    word: str


class Picked(Event, frozen=True):
    word: str


def picking(script, ranks, seats=2, roll=lambda word, dice: word, **more):
    """`script` has each step's seat and words, and `ranks` judges the words that were picked."""

    def legal_moves(state, seat, content):
        mover, words = script[len(state.made)]
        return [Pick(word) for word in words.split() if seat == mover]

    game = Game(
        name="picking",
        min_seats=seats,
        max_seats=seats,
        state=Picks,
        commands=(Pick,),
        events=(Picked,),
        initial=lambda seats: Picks(),
        decide=lambda state, pick, turn: [Picked(roll(pick.word, turn.dice))],
        evolve=lambda state, event: Picks((*state.made, event.word)),
        result=lambda state: Result(ranks(*state.made), "end") if len(state.made) == len(script) else None,
        legal_moves=legal_moves,
        view=show_state,
        redact=show_event,
    )
    return replace(game, **more)


def first_picks(game):
    return {Table(game, seed=seed).bot_move(0, "search").word for seed in range(8)}


def after(*columns):
    table = Table(CONNECT_FOUR)
    for column in columns:
        table.play(table.waiting[0], Drop(column))
    return table


def test_search_is_the_default_of_every_game_that_can_have_it_and_has_no_bot_of_its_own():
    assert list(bots_of(CONNECT_FOUR)) == list(bots_of(with_budget(RACE))) == [*STRENGTHS, "random"]
    assert list(bots_of(ARMY)) == ["general", "militia", *STRENGTHS, "random"]
    assert list(bots_of(replace(LOWBALL, guess=None))) == ["random"]
    assert bots_of(replace(RACE, bots={"search": min}))["search"] is min


def test_connect_four_keeps_every_law():
    check_game(CONNECT_FOUR, matches=4)


def test_it_beats_random_at_connect_four_from_either_seat():
    for seed in range(4):
        bots = ["search", "random"] if seed % 2 else ["random", "search"]
        assert Table(CONNECT_FOUR, seed=seed).play_out(bots).ranks[bots.index("search")] == 1


def test_it_takes_a_win_blocks_a_loss_and_makes_a_threat_on_both_sides():
    assert after(0, 1, 0, 1, 0, 1).bot_move(0, "search-easy") == Drop(0)
    assert after(0, 1, 0, 1, 0).bot_move(1, "search-easy") == Drop(0)
    assert after(2, 2, 3, 3).bot_move(0, "search") in (Drop(1), Drop(4))


def test_its_move_follows_from_its_own_dice():
    moves = [[Table(RACE, seed=seed).bot_move(0, "search-easy") for seed in range(8)] for _ in range(2)]
    assert moves[0] == moves[1]
    assert len(set(moves[0])) > 1


def test_it_counts_on_a_partner_and_not_on_a_rival():
    def ranks(first, second):
        return {"safe": (1, 1, 1, 1)}.get(first) or ((1, 2, 1, 2) if second == "help" else (2, 1, 2, 1))

    for other, best in ((2, "trust"), (1, "safe")):
        game = picking([(0, "safe trust"), (other, "help harm hurt")], ranks, seats=4)
        assert first_picks(game) == {best}


def test_it_goes_by_the_odds_and_not_by_what_the_match_would_roll():
    def roll(word, dice):
        return "hit" if dice.chance(int(word), word) else "miss"

    game = picking([(0, "30 70 45")], lambda shot: (1, 2) if shot == "hit" else (2, 1), roll=roll)
    assert first_picks(game) == {"70"}


def test_it_expects_no_answer_to_a_move_that_is_secret():
    """The rival wins by naming the hiding place. In the open, giving up for a draw is better than hiding."""

    def ranks(place, named):
        return (1, 1) if place == "draw" else (2, 1) if place == named else (1, 2)

    game = picking([(0, "draw a b c d e"), (1, "a b c d e")], ranks)
    secret = replace(
        game,
        view=lambda state, seat: state,
        guess=lambda view, seat, dice: view,
        redact=lambda event, seat: Picked(""),
    )
    assert first_picks(game) == {"draw"}
    assert "draw" not in first_picks(secret)


def test_its_move_does_not_depend_on_a_hidden_bid():
    moves = set()
    for number in lowball.NUMBERS:
        table = Table(LOWBALL, seed=3, seats=3)
        table.play(0, lowball.Bid(number))
        moves.add(table.bot_move(1, "search-easy"))
    assert len(moves) == 1


def test_it_fills_templates_and_plays_long_moves_within_its_allowance_of_work():
    turns = []

    def evolve(state, event):
        turns.append(event)
        return ARMY.evolve(state, event)

    table = Table(replace(ARMY, evolve=evolve), {"budget": 3000, "formation": "column"})
    table.play(1, table.bot_move(1))
    assert table.play(0, table.bot_move(0, "search-easy")).events
    assert 10 < len(turns) < 2_000


def test_a_game_that_random_play_never_ends_gets_a_move_all_the_same():
    decided = []

    def decide(state, command, turn):
        decided.append(command)
        return RACE.decide(state, command, turn)

    Table(replace(RACE, decide=decide), {"goal": 10**9}).bot_move(0, "search-easy")
    assert 100 < len(decided) < 3_000


def test_with_an_estimate_it_strikes_harder_than_random_in_a_battle_too_long_to_play_out():
    lead = 0
    for seat, bots in enumerate((["search-easy", "random"], ["random", "search-easy"])):
        table = Table(ELEMENTAR, {"round_limit": 12})
        table.play_out(bots)
        lead += sum(unit.hp if unit.seat == seat else -unit.hp for unit in table.state.units.values())
    assert lead > 30


def test_a_sound_guess_passes_the_kit():
    check_game(LOWBALL, matches=2)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"guess": lambda view, seat, dice: replace(view, round=1)}, "view.round is 1, not 2"),
        ({"guess": lambda view, seat, dice: replace(view, bids=(None,) * len(view.bids))}, "view.bids"),
        ({"guess": lambda view, seat, dice: view.bids}, "it is a tuple"),
        ({"estimate": lambda state, content: [2] * len(state.bids)}, "from 0 to 1"),
    ],
)
def test_the_kit_catches_a_guess_that_contradicts_the_view(fault, cause):
    with pytest.raises(LawBroken, match=cause) as found:
        check_game(replace(LOWBALL, **fault), matches=4)
    assert found.value.law == Law.GUESS
