from runebus.testing import Table, given
from runebus_domain.kernel import Dice
from spades import GAME
from spades.cards import suit_of
from spades.hidden import guess, voids
from spades.messages import BidMade, CardPlayed, HandDealt

BIDS = [BidMade(seat, 1) for seat in range(4)]


def seen_by_seat_3(hands, *cards):
    played = [CardPlayed(seat, card) for seat, card in enumerate(cards)]
    return given(GAME, HandDealt(1, 0, hands), *BIDS, *played, setup={"cards": 2}).table.view(3)


def test_a_guess_gives_no_card_to_a_seat_that_has_failed_to_follow_its_suit():
    view = seen_by_seat_3((("KH", "AH"), ("KC", "AC"), ("KS", "AS"), ("KD", "AD")), "AH", "KC", "KS")
    guesses = {guess(view, 3, Dice(str(seed))).hands[:3] for seed in range(20)}
    assert guesses == {(("KH",), ("AC",), ("AS",)), (("KH",), ("AS",), ("AC",))}


def test_a_seat_that_leads_a_spade_before_they_are_broken_has_nothing_else():
    view = seen_by_seat_3((("KS", "AS"), ("KC", "AC"), ("KH", "AH"), ("KD", "AD")), "AS")
    assert {guess(view, 3, Dice(str(seed))).hands[0] for seed in range(20)} == {("KS",)}


def test_every_guess_of_a_whole_hand_could_be_the_truth():
    for seed in range(5):
        table = Table(GAME, {"hands": 1}, seed=seed)
        while not table.finished:
            (seat,) = table.waiting
            view = table.view(seat)
            guessed = guess(view, seat, Dice(str(seed)))
            assert GAME.view(guessed, seat) == view
            assert sorted(sum(guessed.hands, ())) == sorted(sum(table.state.hands, ()))
            for hands in (guessed.hands, table.state.hands):
                for hand, lacking in zip(hands, voids(view), strict=True):
                    assert not lacking & set(map(suit_of, hand))
            table.play(seat, table.bot_move(seat))
