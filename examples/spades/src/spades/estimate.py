"""How well each seat stands, from 0 to 1, at the points where `search` need not play on at random."""

from math import tanh

from spades.cards import SPADES, Hand, deck_for, suit_of
from spades.state import TEAMS, State

# Roughly, the tricks that a card takes.
_HONOURS = {"A": 1.0, "K": 0.7, "Q": 0.3, "J": 0.1}
_TRUMP = 0.35
# A trick too few costs more than a trick too many.
_CAUTION = 0.3
_CLEAR_LEAD = 200


def estimate(state: State) -> list[float] | None:
    if state.trick or state.tricks:
        return None
    if state.sheet and all(bid is None for bid in state.bids):
        totals = [score.total for score in state.sheet[-1]]
        return [0.5 + tanh((totals[team] - totals[1 - team]) / _CLEAR_LEAD) / 2 for team in TEAMS]
    # Random play can't judge a bid, because the partner would go on to bid at random too.
    per_trick = _strength(deck_for(state.length.cards)) / state.length.cards
    return [
        0.5 if bid is None else 1 / (1 + abs(_strength(hand) / per_trick - _CAUTION - bid))
        for bid, hand in zip(state.bids, state.hands, strict=True)
    ]


def _strength(cards: Hand) -> float:
    return sum(_HONOURS.get(card[0], 0) + _TRUMP * (suit_of(card) == SPADES) for card in cards)
