import pytest
from msgspec.structs import replace

from runebus.errors import RunebusError
from runebus.matches.balance import Plan, play_matches
from runebus.testing import Law, check_game
from tests.kit.test_check_game import caught
from tests.support import relay

GAME = replace(relay.GAME, min_seats=4, max_seats=4)


def ending_with(**changes):
    """Each change is a function of the honest value."""

    def result(state):
        honest = relay.result(state)
        return honest and replace(
            honest, **{name: change(getattr(honest, name)) for name, change in changes.items()}
        )

    return replace(GAME, result=result)


def test_an_honest_game_of_teams_passes_with_bots_taking_over():
    assert check_game(replace(GAME, min_seats=3, max_seats=5), [{"goal": 30}]).events["match_seat_taken_over"]


@pytest.mark.parametrize(
    ("game", "law", "words"),
    [
        (ending_with(ranks=lambda ranks: (1, 2, 3, 2)), Law.TEAMS, "seats 0 and 2 are on one team"),
        (replace(GAME, teams=lambda seats: (0, 1)), Law.TEAMS, "one team for each of the 4 seats"),
        (replace(GAME, teams=lambda seats: 2), Law.TEAMS, "one team for each of the 4 seats, not 2"),
        (replace(GAME, teams=lambda seats: [(0, 2), (1, 3)] * 2), Law.TEAMS, "whole numbers"),
        (replace(GAME, teams=lambda seats: "NENE"), Law.TEAMS, "whole numbers"),
        (replace(GAME, stand_in="shrot"), Law.TEAMS, "stand_in is 'shrot', but its bots are short, long"),
        (ending_with(payouts=lambda paid: ()), Law.PAYOUTS, "add up to 0, but 4 stakes of 100 make 400"),
        (ending_with(payouts=lambda paid: (paid[0] + 1, *paid[1:])), Law.PAYOUTS, "add up to 401"),
        (ending_with(payouts=lambda paid: (0, 0, 0, sum(paid) // 8 * 8)), Law.PAYOUTS, "stakes of 101"),
        (ending_with(payouts=lambda paid: (-1, 1, 0, sum(paid))), Law.PAYOUTS, "the least is 0"),
    ],
)
def test_faulty_teams_and_payouts_are_caught(game, law, words):
    assert words in str(caught(game, law, most_lines=10))


def rates(rows):
    return {row.name: (row.wins.count, row.wins.of) for row in rows}


def test_balance_counts_a_teams_win_once_for_the_team_and_once_for_each_seat():
    figures = play_matches(GAME, Plan(), 3)
    assert (figures.draws.count, rates(figures.teams)) == (0, {"0": (3, 3), "1": (0, 3)})
    assert rates(figures.seats) == {"0": (3, 3), "1": (0, 3), "2": (3, 3), "3": (0, 3)}


@pytest.mark.parametrize("bots", ["short long", "short short long long"])
def test_balance_gives_a_bot_a_whole_team_and_rotates_the_teams(bots):
    played = []

    def noting(name):
        return lambda turn: played.append(name) or relay.Step(1)

    game = replace(GAME, teams=lambda seats: (0, 0, 1, 1), bots={name: noting(name) for name in GAME.bots})
    figures = play_matches(game, Plan(setups=[{"goal": 4}], bots=bots.split(), rotate=True), 2)
    assert " ".join(played) == "short short long long long long short short"
    assert [row.wins.of for row in figures.bots] == [2, 2]


def test_balance_says_how_many_bots_would_do():
    with pytest.raises(RunebusError, match="one for each of the 2 teams or 4 seats, not 3"):
        play_matches(GAME, Plan(bots=["short"] * 3), 1)
