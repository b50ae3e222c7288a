import pytest

from runebus.testing import Table, given
from spades import GAME
from spades.messages import BidMade, CardPlayed, HandDealt, PlayCard, PlayEnded, Score
from spades.scoring import ending, score_team

CONTENT = Table(GAME).content


def standing(total=0, bags=0):
    return Score(bids=(), tricks=(), points=0, total=total, bags=bags)


@pytest.mark.parametrize(
    ("bids", "tricks", "bags_before", "points", "bags"),
    [
        pytest.param((3, 2), (1, 4), 0, 50, 0, id="partners share a contract"),
        pytest.param((3, 2), (3, 1), 0, -50, 0, id="one trick short"),
        pytest.param((3, 2), (4, 3), 0, 52, 2, id="two bags"),
        pytest.param((3, 2), (4, 3), 9, -48, 1, id="the tenth bag"),
        pytest.param((0, 4), (0, 4), 0, 140, 0, id="nil"),
        pytest.param((0, 4), (0, 3), 0, 60, 0, id="nil beside a failed contract"),
        pytest.param((0, 4), (1, 3), 0, -139, 1, id="a failed nil doesn't help the partner"),
        pytest.param((0, 0), (0, 0), 0, 200, 0, id="two nils"),
    ],
)
def test_a_hand_is_scored(bids, tricks, bags_before, points, bags):
    score = score_team(bids, tricks, standing(100, bags_before), CONTENT.scoring)
    assert score == Score(bids, tricks, points, 100 + points, bags)


@pytest.mark.parametrize(
    ("totals", "hands", "end"),
    [
        ((499, -199), 19, None),
        ((500, 510), 5, PlayEnded(1, "target_reached")),
        ((510, 510), 5, None),
        ((-10, -200), 5, PlayEnded(0, "too_far_below_zero")),
        ((10, 20), 20, PlayEnded(1, "last_hand_played")),
        ((20, 20), 20, PlayEnded(None, "last_hand_played")),
    ],
)
def test_a_match_ends_at_the_target_the_floor_or_the_last_hand(totals, hands, end):
    assert ending(tuple(map(standing, totals)), hands, CONTENT.length) == end


def last_card(**setup):
    deal = HandDealt(1, leader=0, hands=(("AH",), ("AS",), ("AC",), ("AD",)))
    bids = [BidMade(seat, tricks) for seat, tricks in enumerate((1, 1, 1, 0))]
    cards = [CardPlayed(seat, deal.hands[seat][0]) for seat in range(3)]
    return given(GAME, deal, *bids, *cards, setup={"cards": 1, **setup}).when(3, PlayCard("AD"))


def test_partners_win_together():
    last_card(target=110).then_ranks(2, 1, 2, 1)


def test_the_next_hand_is_bid_first_by_the_next_seat():
    state = last_card().then_state(number=2, to_move=1, bids=(None,) * 4, spades_broken=False).state
    assert [score.total for score in state.sheet[0]] == [-20, 110]
