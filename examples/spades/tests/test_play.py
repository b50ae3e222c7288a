from runebus.testing import check_game, given
from runebus_domain.kernel import plain
from spades import GAME
from spades.cards import FACE_DOWN
from spades.messages import Bid, BidMade, CardPlayed, HandDealt, PlayCard, Trick, TrickWon

HANDS = (("QH", "AH", "QS"), ("QC", "KH", "KS"), ("QD", "KC", "AS"), ("KD", "AD", "AC"))
DEAL = HandDealt(1, leader=0, hands=HANDS)
BIDS = [BidMade(seat, 1) for seat in range(4)]


def after(*events, **options):
    return given(GAME, DEAL, *events, setup={"cards": 3}, **options)


def test_the_game_keeps_every_law():
    coverage = check_game(GAME, setups=[{"cards": 3, "hands": 2}, {"hands": 1}], matches=4)
    assert coverage.events["hand_scored"]


def test_a_seat_is_dealt_thirteen_cards_and_sees_no_others():
    deal = given(GAME)
    assert len({card for hand in deal.state.hands for card in hand}) == 52
    hidden = (FACE_DOWN,) * 13
    assert deal.table.view(1).hands == (hidden, deal.state.hands[1], hidden, hidden)
    assert deal.table.view(None).hands == (hidden,) * 4


def test_seats_bid_in_turn_from_nil_to_all_the_tricks():
    after().when(0, Bid(0)).when(1, Bid(3)).then_state(bids=(0, 3, None, None))
    after().when(1, Bid(1)).then_refused("not_your_turn")
    after().when(0, Bid(4)).then_refused("bad_bid")
    after().when(0, PlayCard("AH")).then_refused("still_bidding")
    after(*BIDS).when(0, Bid(1)).then_refused("bidding_over")


def test_a_seat_plays_its_own_cards_and_follows_suit():
    led = after(*BIDS, CardPlayed(0, "AH"))
    led.when(1, PlayCard("AS")).then_refused("not_in_hand")
    led.when(1, PlayCard("")).then_refused("not_in_hand")
    led.when(1, PlayCard("KS")).then_refused("must_follow_suit")
    led.when(1, PlayCard("KH")).then(CardPlayed(1, "KH"))


def test_the_highest_card_of_the_suit_led_takes_a_trick_without_spades():
    three = after(*BIDS, CardPlayed(0, "QH"), CardPlayed(1, "KH"), CardPlayed(2, "KC"))
    won = three.when(3, PlayCard("AD"))
    won.then(CardPlayed(3, "AD"), TrickWon(Trick(0, ("QH", "KH", "KC", "AD"), winner=1))).then_state(
        to_move=1
    )


def test_a_spade_takes_the_trick_and_lets_spades_be_led():
    after(*BIDS).when(0, PlayCard("QS")).then_refused("spades_not_broken")
    hands = (("QH", "KH", "AH"), ("QC", "KS", "AS"), ("QD", "KC", "QS"), ("KD", "AD", "AC"))
    played = (CardPlayed(0, "AH"), CardPlayed(1, "KS"), CardPlayed(2, "QS"))
    trumped = after(HandDealt(1, leader=0, hands=hands), *BIDS, *played).when(3, PlayCard("AC"))
    trumped.when(1, PlayCard("AS")).then(CardPlayed(1, "AS"))


def test_a_hand_of_nothing_but_spades_may_lead_one():
    deal = HandDealt(1, leader=0, hands=(("AS",), ("AH",), ("AC",), ("AD",)))
    given(GAME, deal, *BIDS, setup={"cards": 1}).when(0, PlayCard("AS")).then(CardPlayed(0, "AS"))


def test_a_late_seat_bids_its_aces_and_kings_and_plays_its_lowest_card():
    assert after(BIDS[0], turn_seconds=30).when_time_runs_out().state.bids[1] == 2
    assert after(*BIDS, turn_seconds=30).when_time_runs_out().state.trick == ("QH",)


def test_events_are_told_in_sentences():
    won = TrickWon(Trick(0, ("AH", "KH", "TS", "AC"), winner=2))
    assert plain(GAME.describe(won)) == "Seat 2 takes the trick with the 10 of spades."
    assert plain(GAME.describe(BidMade(1, 0))) == "Seat 1 bids nil."
