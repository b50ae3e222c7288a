"""What the match page tells a player in Spades's own words."""

from runebus_domain.kernel import Caution, MatchFinished, Teaching
from spades.messages import NIL, Bid, PlayCard
from spades.state import State
from spades.terms import Content
from spades.words import name_of_card, name_of_team


def cautions(view: State, seat: int, content: Content) -> list[Caution]:
    if not (view.is_bidding and "AS" in view.hands[seat]):
        return []
    text = f"The ace of spades always takes a trick, so this nil will fail, for {content.scoring.nil} points."
    return [Caution(Bid(NIL), text)]


def ending(view: State, finished: MatchFinished, content: Content) -> str:
    (low, behind), (high, ahead) = sorted((score.total, team) for team, score in enumerate(view.sheet[-1]))
    if finished.reason == "target_reached":
        return f"{name_of_team(ahead)} reached the target of {view.length.target}, with {high} against {low}."
    if finished.reason == "too_far_below_zero":
        return f"{name_of_team(behind)} fell to {low}, and a team loses at {view.length.floor}."
    if high == low:
        return f"Both teams had {high} points after the last hand."
    return f"{name_of_team(ahead)} had more points after the last hand: {high} against {low}."


def advice(view: State, seat: int, move: Bid | PlayCard, content: Content) -> str:
    return f"Bid {move.tricks or 'nil'}" if isinstance(move, Bid) else f"Play the {name_of_card(move.card)}"


TEACHING = Teaching(cautions=cautions, ending=ending, advice=advice, beginner_bot="search-easy")
