"""What a hand is worth, and when the match is over."""

from spades.messages import NIL, PlayEnded, Score
from spades.state import PARTNERS, State, tricks_taken
from spades.terms import Length, Scoring

_NO_SCORE = Score(bids=(), tricks=(), points=0, total=0, bags=0)


def score_hand(state: State, scoring: Scoring) -> tuple[Score, ...]:
    return tuple(
        score_team(
            bids=tuple(state.bids[seat] or NIL for seat in partners),
            tricks=tuple(tricks_taken(state, seat) for seat in partners),
            before=state.sheet[-1][team] if state.sheet else _NO_SCORE,
            scoring=scoring,
        )
        for team, partners in enumerate(PARTNERS)
    )


def score_team(bids: tuple[int, ...], tricks: tuple[int, ...], before: Score, scoring: Scoring) -> Score:
    nils = [taken for bid, taken in zip(bids, tricks, strict=True) if bid == NIL]
    # The tricks of a failed nil are bags, and don't help the partner.
    contract, taken = sum(bids), sum(tricks) - sum(nils)
    new_bags = max(taken - contract, 0) + sum(nils)
    penalties, bags = divmod(before.bags + new_bags, scoring.bag_limit)
    points = (
        (contract if taken >= contract else -contract) * scoring.trick
        + sum(-scoring.nil if failed else scoring.nil for failed in nils)
        + new_bags * scoring.bag
        - penalties * scoring.bag_penalty
    )
    return Score(bids, tricks, points, before.total + points, bags)


def ending(scores: tuple[Score, ...], hands_played: int, length: Length) -> PlayEnded | None:
    """Teams that are level play on for as long as there are hands left."""
    totals = [score.total for score in scores]
    high, low = max(totals), min(totals)
    leader = totals.index(high) if high > low else None
    if leader is not None and high >= length.target:
        return PlayEnded(leader, "target_reached")
    if leader is not None and low <= length.floor:
        return PlayEnded(leader, "too_far_below_zero")
    return PlayEnded(leader, "last_hand_played") if hands_played >= length.hands else None
