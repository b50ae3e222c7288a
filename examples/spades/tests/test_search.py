import pytest
from msgspec.structs import replace

from runebus.testing import Table, given
from spades import GAME
from spades.cards import DECK, in_order
from spades.messages import BidMade, HandDealt, Score

BIDS = [BidMade(seat, 1) for seat in range(4)]


def test_even_the_easy_search_beats_random_from_either_side():
    wins = 0
    for seed in range(12):
        ours = seed % 2
        bots = ["search-easy" if seat % 2 == ours else "random" for seat in range(4)]
        ranks = Table(GAME, {"cards": 5, "hands": 2}, seed=seed).play_out(bots).ranks
        wins += ranks[ours] < ranks[1 - ours]
    assert wins >= 11


def test_bags_count_against_a_team_by_the_penalty_in_the_content():
    table = Table(GAME)
    state = replace(table.state, sheet=((Score((), (), 0, 0, bags=9), Score((), (), 0, 0, bags=0)),))
    free = replace(table.content, scoring=replace(table.content.scoring, bag_penalty=0))
    assert GAME.estimate(state, table.content)[0] < GAME.estimate(state, free)[0] == 0.5


def moves_of_seat_0(hands, seed):
    """Its bid, and its lead once all have bid."""
    deal = HandDealt(1, leader=0, hands=hands)
    positions = (given(GAME, deal, *bids, setup={"cards": 5}, seed=seed) for bids in ([], BIDS))
    return tuple(position.table.bot_move(0, "search-easy") for position in positions)


def test_its_move_does_not_depend_on_the_hidden_cards():
    moves = set()
    for seed in range(6):
        own, *others = Table(GAME, {"cards": 5}, seed=seed).state.hands
        unseen = in_order(sum(others, ()))
        deals = (others, others[::-1], [unseen[:5], unseen[5:10], unseen[10:]])
        (move,) = {moves_of_seat_0((own, *deal), seed) for deal in deals}
        moves.add(move)
    assert len(moves) > 1, "its own cards should matter"


@pytest.mark.parametrize(
    ("hand", "bids"),
    [("2D 3D 5D 7D 2C 4C 6C 8C 2H 3H 6H 9H 2S", {0}), ("KD AD 3C AC 4H KH AH 5S 9S JS QS KS AS", {7, 8, 9})],
)
def test_it_bids_what_its_hand_is_worth(hand, bids):
    rest = [card for card in DECK if card not in hand]
    deal = HandDealt(1, leader=0, hands=(in_order(hand.split()), *(tuple(rest[n::3]) for n in range(3))))
    assert given(GAME, deal).table.bot_move(0, "search").tricks in bids
