"""Events as sentences, and the table as text. The browser puts players' names in place of "seat 0"."""

from runebus_domain.kernel import Span, Text
from spades import messages
from spades.cards import FACE_DOWN, SUITS, Card, best_of, suit_of
from spades.messages import NIL, Score
from spades.state import PARTNERS, SEATS, State, left_of, tricks_taken
from spades.terms import Content

_RANK_NAMES = {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}


def describe(event: messages.AnyEvent) -> Text:
    match event:
        case messages.LengthSet(length):
            return f"The match is to {length.target} points, or {_counted(length.hands, 'hand')} at most."
        case messages.HandDealt(number, leader):
            return [Span(f"Hand {number} is dealt.", "bold"), f" Seat {leader} bids first."]
        case messages.BidMade(seat, tricks):
            return f"Seat {seat} bids {_bid(tricks)}."
        case messages.CardPlayed(seat, card):
            return f"Seat {seat} plays the {name_of_card(card)}."
        case messages.TrickWon(trick):
            return [
                Span(
                    f"Seat {trick.winner} takes the trick with the {name_of_card(best_of(trick.cards))}.",
                    "yellow",
                )
            ]
        case messages.HandScored(scores):
            return [Span("\n".join(_scored(team, score) for team, score in enumerate(scores)), "bold")]
        case messages.PlayEnded():
            return ""  # Runebus announces the result.


def render(view: State, content: Content) -> Text:
    lines = [f"Hand {view.number}, playing to {view.length.target}"]
    for team, score in enumerate(view.sheet[-1] if view.sheet else ()):
        lines.append(f"{name_of_team(team)}: {_counted(score.total, 'point')}, {_counted(score.bags, 'bag')}")
    played = {left_of(view.leader, place): card for place, card in enumerate(view.trick)}
    for seat in SEATS:
        mark = ">" if seat == view.to_move and not view.ending else " "
        standing = f"bid {_bid(view.bids[seat]):>3}  took {tricks_taken(view, seat):>2}"
        hand = " ".join(card for card in view.hands[seat] if card != FACE_DOWN)
        lines.append(f"{mark} Seat {seat}  {standing}  [{played.get(seat, '  ')}]  {hand}".rstrip())
    return "\n".join(lines)


def _scored(team: int, score: Score) -> str:
    bids, tricks = " and ".join(map(_bid, score.bids)), " and ".join(map(str, score.tricks))
    change = f"{'lose' if score.points < 0 else 'win'} {_counted(abs(score.points), 'point')}"
    return f"{name_of_team(team)} bid {bids}, and took {tricks}. They {change}, and have {score.total}."


def name_of_team(team: int) -> str:
    return "Seat {} and seat {}".format(*PARTNERS[team])


def _bid(tricks: int | None) -> str:
    return "-" if tricks is None else "nil" if tricks == NIL else str(tricks)


def name_of_card(card: Card) -> str:
    return f"{_RANK_NAMES.get(card[0], card[0])} of {SUITS[suit_of(card)]}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
