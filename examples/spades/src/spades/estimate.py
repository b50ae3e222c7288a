"""How well each seat stands before a hand's first card, so that `search` need not play on at random."""

from functools import cache
from math import tanh

from spades.cards import SPADES, Hand, deck_for, suit_of
from spades.state import TEAMS, State
from spades.terms import Content

# Roughly, the tricks that a card takes.
_HONOURS = {"A": 1.0, "K": 0.7, "Q": 0.3, "J": 0.1}
_TRUMP = 0.35
# A trick too few costs more than a trick too many.
_CAUTION = 0.3
# In the points of so many tricks.
_MISBID_TRICK, _CLEAR_LEAD = 2.5, 20


def estimate(state: State, content: Content) -> list[float] | None:
    """From 0 to 1. Random play can't judge a bid, because the partner would go on to bid at random too."""
    if state.trick or state.tricks:
        return None
    scoring, trick = content.scoring, content.scoring.trick or 1
    # A bag costs its share of the penalty that it leads to.
    bag = scoring.bag_penalty / scoring.bag_limit
    totals = [score.total - bag * score.bags for score in state.sheet[-1]] if state.sheet else [0, 0]
    leads = [
        (totals[team] - totals[1 - team]) / trick
        - (0 if bid is None else _MISBID_TRICK * abs(bid - _fair_bid(hand)))
        for team, bid, hand in zip(TEAMS, state.bids, state.hands, strict=True)
    ]
    return [0.5 + tanh(lead / _CLEAR_LEAD) / 2 for lead in leads]


def _fair_bid(hand: Hand) -> float:
    return _strength(hand) / _strength_per_trick(len(hand)) - _CAUTION


@cache
def _strength_per_trick(cards_each: int) -> float:
    return _strength(deck_for(cards_each)) / cards_each


def _strength(cards: Hand) -> float:
    return sum(_HONOURS.get(card[0], 0) + _TRUMP * (suit_of(card) == SPADES) for card in cards)
