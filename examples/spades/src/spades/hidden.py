"""What a seat may know of the other hands, and what it can guess."""

from collections.abc import Sequence

from msgspec.structs import replace

from runebus_domain.kernel import Dice, Event
from spades.cards import FACE_DOWN, SPADES, SUITS, Card, Hand, deck_for, in_order, suit_of
from spades.messages import HandDealt
from spades.state import SEATS, State, left_of


def view(state: State, seat: int | None) -> State:
    return replace(state, hands=_seen_by(seat, state.hands))


def redact(event: Event, seat: int | None) -> Event:
    return replace(event, hands=_seen_by(seat, event.hands)) if isinstance(event, HandDealt) else event


def guess(view: State, seat: int, dice: Dice) -> State:
    """Deals the unseen cards at random, but none to a seat that has shown that it has none of that suit."""
    seen = {*view.hands[seat], *view.trick, *(card for trick in view.tricks for card in trick.cards)}
    unseen = [card for card in deck_for(view.length.cards) if card not in seen]
    places = [other for other in SEATS if other != seat for _ in view.hands[other]]
    holders = _hand_out(dice.shuffled(unseen, "cards"), list(dice.shuffled(places, "places")), voids(view))
    holders |= dict.fromkeys(view.hands[seat], seat)
    hands = tuple(in_order(card for card in holders if holders[card] == each) for each in SEATS)
    return replace(view, hands=hands)


def voids(view: State) -> list[set[str]]:
    """By seat, the suits that this hand's play has shown it to be out of."""
    lacking: list[set[str]] = [set() for _ in SEATS]
    is_broken = False
    for leader, cards in [*((trick.leader, trick.cards) for trick in view.tricks), (view.leader, view.trick)]:
        suits = [suit_of(card) for card in cards]
        if suits[:1] == [SPADES] and not is_broken:
            lacking[leader] |= SUITS.keys() - {SPADES}
        for place, suit in enumerate(suits):
            if suit != suits[0]:
                lacking[left_of(leader, place)].add(suits[0])
        is_broken |= SPADES in suits
    return lacking


def _hand_out(cards: Sequence[Card], places: list[int], lacking: Sequence[set[str]]) -> dict[Card, int]:
    """Who gets each card. `places` names a seat once for each card that it needs."""
    holders: dict[Card, int] = {}

    def give(card: Card, seats: set[int]) -> bool:
        able = {seat for seat in seats if suit_of(card) not in lacking[seat]}
        for seat in places:
            if seat in able:
                places.remove(seat)
                holders[card] = seat
                return True
        # Every seat that may hold it is full, so one of them passes a card on.
        for other, seat in list(holders.items()):
            if seat in able and give(other, seats - {seat}):
                holders[card] = seat
                return True
        return False

    for card in cards:
        give(card, set(SEATS))
    return holders


def _seen_by(seat: int | None, hands: tuple[Hand, ...]) -> tuple[Hand, ...]:
    return tuple(hand if each == seat else (FACE_DOWN,) * len(hand) for each, hand in enumerate(hands))
