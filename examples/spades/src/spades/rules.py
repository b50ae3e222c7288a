"""Dealing, bidding and playing. `search` calls these many thousands of times for one move."""

from collections.abc import Sequence

from runebus_domain.kernel import Command, Dice, Event, Opening, Refusal, Turn
from spades.cards import DECK, SPADES, SUITS, Card, best_of, deck_for, in_order, rank_of, suit_of
from spades.messages import (
    Bid,
    BidMade,
    CardPlayed,
    HandDealt,
    HandScored,
    LengthSet,
    PlayCard,
    Trick,
    TrickWon,
)
from spades.scoring import ending, score_hand
from spades.state import SEATS, State, evolve, left_of
from spades.terms import Content, Options

_BIDS = [Bid(tricks) for tricks in range(14)]
_PLAYS = {card: PlayCard(card) for card in DECK}


def setup(options: Options, opening: Opening[Content]) -> list[Event]:
    length = options.applied_to(opening.content.length)
    return [LengthSet(length), _deal(1, length.cards, opening.dice)]


def legal_moves(state: State, seat: int, content: Content) -> Sequence[Command]:
    if seat != state.to_move:
        return ()
    if state.is_bidding:
        return _BIDS[: state.length.cards + 1]
    return [_PLAYS[card] for card in _playable(state)]


def decide(state: State, command: Bid | PlayCard, turn: Turn[Content]) -> list[Event] | Refusal:
    if turn.seat != state.to_move:
        return Refusal("not_your_turn", f"It isn't your turn to {'bid' if state.is_bidding else 'play'}.")
    if isinstance(command, Bid):
        return _refuse_bid(state, command.tricks) or [BidMade(turn.seat, command.tricks)]
    return _refuse_card(state, command.card) or _play(state, command.card, turn)


def timeout(state: State, seat: int, content: Content) -> Command:
    """A late seat bids a trick for each ace and king, but never nil, and plays its lowest card."""
    if state.is_bidding:
        return Bid(max(sum(card[0] in "AK" for card in state.hands[seat]), 1))
    return PlayCard(min(_playable(state), key=lambda card: (suit_of(card) == SPADES, rank_of(card))))


def _playable(state: State) -> Sequence[Card]:
    hand = state.hands[state.to_move]
    if state.trick:
        led = suit_of(state.trick[0])
        return [card for card in hand if led in card] or hand
    return hand if state.spades_broken else [card for card in hand if SPADES not in card] or hand


def _refuse_bid(state: State, tricks: int) -> Refusal | None:
    if not state.is_bidding:
        return Refusal("bidding_over", "The bidding is over. Play a card.")
    if not 0 <= tricks <= state.length.cards:
        return Refusal("bad_bid", f"Bid 1 to {state.length.cards} tricks, or 0 for nil.")
    return None


def _refuse_card(state: State, card: Card) -> Refusal | None:
    if state.is_bidding:
        return Refusal("still_bidding", "Everyone bids before the first card is played.")
    if card in _playable(state):
        return None
    if card not in (hand := state.hands[state.to_move]):
        return Refusal("not_in_hand", f"You don't hold that card. You hold {' '.join(hand)}.")
    if state.trick:
        led = SUITS[suit_of(state.trick[0])]
        return Refusal("must_follow_suit", f"You hold {led}, so you must follow suit.")
    return Refusal("spades_not_broken", "You can't lead a spade until one has been played on another suit.")


def _play(state: State, card: Card, turn: Turn[Content]) -> list[Event]:
    played, cards = CardPlayed(turn.seat, card), (*state.trick, card)
    if len(cards) < len(SEATS):
        return [played]
    won = TrickWon(Trick(state.leader, cards, winner=left_of(state.leader, cards.index(best_of(cards)))))
    if len(state.tricks) + 1 < state.length.cards:
        return [played, won]
    scores = score_hand(evolve(state, won), turn.content.scoring)
    after = ending(scores, state.number, state.length) or _deal(
        state.number + 1, state.length.cards, turn.dice
    )
    return [played, won, HandScored(scores), after]


def _deal(number: int, cards_each: int, dice: Dice) -> HandDealt:
    deck = dice.shuffled(deck_for(cards_each), "deal", number)
    hands = tuple(in_order(deck[seat :: len(SEATS)]) for seat in SEATS)
    return HandDealt(number, leader=left_of(0, number - 1), hands=hands)
