"""The `search` bot: Monte Carlo tree search, on states that it imagines from its seat's view.

The tree branches on the events that everybody sees, so each outcome of the dice has a branch of its own, and
a secret move has none. At a node, a seat tells its choices apart only by its own earlier moves. So no seat
in the search answers a secret that it couldn't know.
"""

from collections.abc import Sequence
from math import inf, log, sqrt
from typing import Any, TypeAlias

import msgspec

from runebus_contracts.messages import Command, Event
from runebus_domain.kernel.game import AnyGame, BotTurn, show_state
from runebus_domain.kernel.imagined import Imagined, Worth
from runebus_domain.kernel.template import Template

# The simulations of each strength, the default first.
STRENGTHS = {"search": 500, "search-easy": 30, "search-hard": 4_000}
# A heavy game gets fewer simulations, as the work runs out first. One of connect four takes about 400.
WORK_PER_SIMULATION = 1_000
EXPLORATION = 0.7
# How many fillings of a template are tried as the bot's own move, and as a later one.
FILLINGS, LATER_FILLINGS = 12, 3
MOST_MOVES_LOOKED_AT = 12

_encode = msgspec.json.Encoder().encode


class _Choice:
    """A move at a node. `offers` counts the visits at which it was legal, which secrets make differ."""

    __slots__ = ("certain", "key", "move", "offers", "total", "tries")

    def __init__(self, move: Command, key: bytes) -> None:
        self.move, self.key = move, key
        self.offers = self.tries = 0
        self.total = 0.0
        # What it leads to with best play, once the search has followed that to the end.
        self.certain: Worth | None = None


_Offer: TypeAlias = tuple[int, list[_Choice]]


class _Node:
    __slots__ = ("after", "choices", "is_listed", "offer")

    def __init__(self) -> None:
        self.after: dict[bytes, _Node] = {}
        # By the seat, its moves so far, and the move.
        self.choices: dict[tuple[int, bytes, bytes], _Choice] = {}
        # Kept where it is the same at every visit: at the root, and in a game without secrets.
        self.offer: _Offer | None = None
        # Whether the offer has every legal move, as it hasn't with a template.
        self.is_listed = True


def search(game: AnyGame, simulations: int, turn: BotTurn[Any]) -> Command:
    if len(turn.moves) == 1 and not turn.templates:
        return turn.moves[0]
    return _Search(game, turn, simulations * WORK_PER_SIMULATION).best_move(simulations)


class _Search:
    def __init__(self, game: AnyGame, turn: BotTurn[Any], allowance: int) -> None:
        self._game, self._turn = game, turn
        self._has_secrets = game.view is not show_state or game.guess is not None
        self._match = Imagined(game, turn.seats, turn.content, turn.dice, allowance)
        self._root = _Node()
        # The range of what the bot's seat has got. An estimate may use little of the range from 0 to 1.
        self._least, self._most = inf, -inf

    def best_move(self, simulations: int) -> Command:
        turn, root, seat = self._turn, self._root, self._turn.seat
        choices = self._choices(root, seat, b"", turn.moves, turn.templates, FILLINGS)
        if not choices:
            return turn.templates[0].fill_at_random(turn.dice)
        root.offer = seat, choices
        for number in turn.steps(simulations):
            self._match.begin(turn.view, seat, number)
            self._simulate()
            if self._match.work_left <= 0 or _certain_worth(root) is not None:
                break

        def merit(choice: _Choice) -> tuple[float, int, float]:
            is_decided = choice.certain is not None and choice.certain[seat] in (0, 1)
            rank = choice.certain[seat] if choice.certain is not None and is_decided else 0.5
            return rank, choice.tries, choice.total

        if (worth := _certain_worth(root)) is not None:
            choices = [each for each in choices if each.certain and each.certain[seat] == worth[seat]]
        return max(choices, key=merit).move

    def _simulate(self) -> None:
        """Down the tree to a new node, from there to the end at random, and back up with the outcome."""
        match, node = self._match, self._root
        moves_so_far = [b""] * self._turn.seats
        path: list[tuple[_Node, int, _Choice, bool]] = []
        certain: Worth | None = None
        while True:
            if match.work_left <= 0 and path:
                worth = match.play_out()
                break
            if (offer := node.offer or self._offer(node, moves_so_far)) is None:
                worth = match.even
                break
            seat, choices = offer
            choice = self._choose(seat, choices)
            match.dice.rolled = False
            events = match.play(seat, choice.move)
            path.append((node, seat, choice, not (self._has_secrets or match.dice.rolled)))
            if events is None:
                # Only a wrong guess gets a legal move refused.
                worth = [0.0 if each == seat else 0.5 for each in range(self._turn.seats)]
                break
            if (certain := choice.certain or match.ending()) is not None:
                worth = certain
                break
            moves_so_far[seat] += choice.key
            if (seen := self._seen_by_all(events)) not in node.after:
                node.after[seen] = leaf = _Node()
                certain = None if self._has_secrets else self._look_ahead(leaf, moves_so_far)
                worth = certain or match.play_out()
                break
            node = node.after[seen]

        own = worth[self._turn.seat]
        self._least, self._most = min(self._least, own), max(self._most, own)
        for node, seat, choice, is_sure in reversed(path):
            choice.tries += 1
            choice.total += worth[seat]
            if certain is not None and is_sure:
                choice.certain = certain
                certain = _certain_worth(node)
            else:
                certain = None

    def _look_ahead(self, node: _Node, moves_so_far: list[bytes]) -> Worth | None:
        """Finds a move that ends the match at once, which random play would often miss."""
        seat, choices = self._offer(node, moves_so_far) or (0, [])
        for choice in choices if len(choices) <= MOST_MOVES_LOOKED_AT else ():
            choice.certain = self._match.sure_ending(seat, choice.move)
        return _certain_worth(node)

    def _offer(self, node: _Node, moves_so_far: list[bytes]) -> _Offer | None:
        if (found := self._match.choices()) is None:
            return None
        seat, moves, templates = found
        if not (choices := self._choices(node, seat, moves_so_far[seat], moves, templates, LATER_FILLINGS)):
            return None
        if not self._has_secrets:
            node.offer = seat, choices
        return seat, choices

    def _choices(
        self,
        node: _Node,
        seat: int,
        so_far: bytes,
        moves: Sequence[Command],
        templates: Sequence[Template],
        fillings: int,
    ) -> list[_Choice]:
        node.is_listed = not templates
        # The same dice at every visit give the same fillings, so that their figures add up.
        filled = [
            move
            for template in templates
            for number in range(fillings)
            for move in self._match.fill(template, self._turn.dice, number)
        ]
        choices = []
        for key, move in {_encode(move): move for move in (*moves, *filled)}.items():
            if (choice := node.choices.get((seat, so_far, key))) is None:
                choice = node.choices[seat, so_far, key] = _Choice(move, key)
            choices.append(choice)
        return choices

    def _choose(self, seat: int, choices: list[_Choice]) -> _Choice:
        """Each move once, in any order, and then by the upper confidence bound."""
        for choice in choices:
            choice.offers += 1
        if untried := [choice for choice in choices if not choice.tries]:
            return untried[self._match.below(len(untried))]
        reach = EXPLORATION * ((self._most - self._least) or 1)
        best, highest = choices[0], -inf
        for choice in choices:
            if choice.certain is not None:
                bound = choice.certain[seat]
            else:
                bound = choice.total / choice.tries + reach * sqrt(log(choice.offers) / choice.tries)
            if bound > highest:
                best, highest = choice, bound
        return best

    def _seen_by_all(self, events: Sequence[Event]) -> bytes:
        if not self._has_secrets:
            return _encode(events)
        return _encode([self._game.redact(event, None) for event in events])


def _certain_worth(node: _Node) -> Worth | None:
    """A node is certain once its seat has a sure win, or every move's outcome is known."""
    if node.offer is None:
        return None
    seat, choices = node.offer
    known = [choice.certain for choice in choices if choice.certain is not None]
    best = max(known, key=lambda worth: worth[seat], default=None)
    is_settled = best is not None and (best[seat] == 1 or (node.is_listed and len(known) == len(choices)))
    return best if is_settled else None
