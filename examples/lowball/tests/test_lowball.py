from lowball import GAME, HIDDEN, Bid, BidMade

from runebus.testing import check_game, given


def test_a_bid_is_seen_only_by_its_bidder():
    bid = given(GAME).when(0, Bid(3))
    bid.then_sees(0, BidMade(0, 3)).then_sees(1, BidMade(0, HIDDEN))


def test_a_seat_bids_once_a_round():
    given(GAME, BidMade(0, 3)).when(0, Bid(1)).then_refused("already_bid")


def test_the_lowest_bid_that_stands_alone_wins():
    ended = given(GAME, BidMade(0, 1), BidMade(1, 1), seats=3).when(2, Bid(4))
    assert ended.state.scores[:2] == (0, 0)
    assert ended.state.scores[2] in (4, 5, 6)


def test_the_game_keeps_every_law():
    check_game(GAME)
