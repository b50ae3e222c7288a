from my_game import GAME
from my_game.rules import Bank, Banked, Busted, Roll, Rolled

from runebus.testing import check_game, given


def test_banking_scores_the_pot_and_passes_the_turn():
    banked = given(GAME, Rolled(0, 4), Rolled(0, 5)).when(0, Bank())
    banked.then(Banked(0, 9)).then_state(scores=(9, 0), to_move=1)


def test_a_bust_ends_the_turn():
    given(GAME, Rolled(0, 4), Busted(0, 1)).when(0, Roll()).then_refused("not_your_turn")


def test_the_first_to_bank_the_goal_wins():
    given(GAME, *[Rolled(0, 6)] * 5).when(0, Bank()).then_ranks(1, 2)


def test_the_game_keeps_every_law():
    """It plays random matches, and checks that they replay, end, and keep their secrets."""
    check_game(GAME)
