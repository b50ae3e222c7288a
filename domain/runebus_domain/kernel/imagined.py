"""Plays a game on from a state that a bot has imagined, with dice of its own, and counts the work."""

from collections.abc import Sequence
from functools import lru_cache
from inspect import signature
from typing import Any, TypeAlias

import msgspec

from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.game import AnyGame, Turn, show_state
from runebus_domain.kernel.template import Template

# By seat, from 0 for the worst outcome to 1 for the best.
Worth: TypeAlias = Sequence[float]

# Work stands in for time, which would make a bot's move depend on the machine. Listing a move is one unit,
# and so are this many bytes of events.
BYTES_PER_WORK = 5
MAX_PLAYOUT_MOVES = 1_000

_encode = msgspec.json.Encoder().encode


def can_imagine(game: AnyGame) -> bool:
    return game.guess is not None or game.view is show_state


def guess_state(game: AnyGame, view: Any, seat: int, dice: Dice, content: Any) -> Any:
    """A whole state that gives `seat` this view."""
    if game.guess is None:
        return view
    return game.guess(view, seat, dice, content) if _wants_content(game) else game.guess(view, seat, dice)


@lru_cache(maxsize=64)
def _wants_content(game: AnyGame) -> bool:
    return game.guess is not None and "content" in signature(game.guess).parameters


def worth_of(ranks: Sequence[int]) -> Worth:
    """Team-mates share a rank, and so want the same."""
    best, worst = min(ranks), max(ranks)
    return [0.5 if best == worst else (worst - rank) / (worst - best) for rank in ranks]


class WatchedDice(Dice):
    __slots__ = ("rolled",)

    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.rolled = False

    def below(self, sides: int, *label: str | int) -> int:
        self.rolled = True
        return super().below(sides, *label)


class Imagined:
    """One imagined match after another. Each starts with `begin`, and all draw on one allowance of work."""

    def __init__(self, game: AnyGame, seats: int, content: Any, dice: Dice, allowance: int) -> None:
        self.work_left = allowance
        self.even: Worth = (0.5,) * seats
        self._game, self._seats, self._content = game, range(seats), content
        self._seed = self._random = dice.below(2**64, "search")
        # By the seat that has just moved, the order in which to ask who is next.
        self._after = [(*self._seats[seat + 1 :], *self._seats[: seat + 1]) for seat in self._seats]

    def begin(self, view: Any, seat: int, number: int) -> None:
        self.dice = WatchedDice(f"{self._seed} {number}")
        self._turns = [Turn(each, self._content, self.dice) for each in self._seats]
        self._last = seat
        self.state = guess_state(self._game, view, seat, Dice(f"{self._seed} guess {number}"), self._content)
        if self.state is not view:
            self.work_left -= len(_encode(self.state)) // (2 * BYTES_PER_WORK)

    def below(self, count: int) -> int:
        """Knuth's linear congruential generator. A roll of `Dice` costs as much as a small game's move."""
        self._random = (self._random * 6364136223846793005 + 1442695040888963407) & 0xFFFFFFFFFFFFFFFF
        return (self._random * count) >> 64

    def choices(self) -> tuple[int, list[Command], list[Template]] | None:
        """The next seat to move, with what it may do. Seats that move at once take turns here."""
        game, state, content = self._game, self.state, self._content
        order: Sequence[int] = self._after[self._last]
        if game.waiting is not None and len(order := game.waiting(state)) > 1:
            order = [seat for seat in self._after[self._last] if seat in order]
        for seat in order:
            moves = list(game.legal_moves(state, seat, content))
            templates = list(game.templates(state, seat, content))
            if moves or templates:
                self.work_left -= len(moves)
                return seat, moves, templates
        return None

    def fill(self, template: Template, dice: Dice, number: int) -> list[Command]:
        """The template filled at random, unless that fails. Every other filling may stop short."""
        most = template.most
        if number % 2:
            most = template.fewest + dice.below(max(most - template.fewest, 0) + 1, "size", number)
        command = msgspec.structs.replace(template, most=most).fill_at_random(dice, number)
        picks = len(getattr(command, template.field))
        self.work_left -= picks * len(template.options) // 4
        return [command] if picks >= template.fewest else []

    def play(self, seat: int, move: Command) -> Sequence[Event] | None:
        """The events of the move, to its end if it is a long one. None if it is refused."""
        game = self._game
        events = game.decide(self.state, move, self._turns[seat])
        if isinstance(events, Refusal):
            return None
        self._last = seat
        self._fold(events)
        while game.carry_on is not None and self.work_left > 0 and game.is_busy(self.state):
            piece = game.carry_on(self.state, self._content, self.dice)
            self._fold(piece)
            events = [*events, *piece]
        return events

    def _fold(self, events: Sequence[Event]) -> None:
        for event in events:
            self.state = self._game.evolve(self.state, event)
        self.work_left -= 1 + len(_encode(events)) // BYTES_PER_WORK

    def ending(self) -> Worth | None:
        result = self._game.result(self.state)
        return None if result is None else worth_of(result.ranks)

    def sure_ending(self, seat: int, move: Command) -> Worth | None:
        """How the move would end the match, if it would without dice. The move is taken back."""
        before, self.dice.rolled = (self.state, self._last), False
        worth = None if self.play(seat, move) is None or self.dice.rolled else self.ending()
        self.state, self._last = before
        return worth

    def play_out(self) -> Worth:
        """Random moves, up to the end or to the first state that the game can estimate."""
        estimate = self._game.estimate
        for _ in range(MAX_PLAYOUT_MOVES):
            if estimate is not None and (worth := estimate(self.state, self._content)) is not None:
                return worth
            if self.work_left <= 0 or (choices := self.choices()) is None:
                break
            seat, moves, templates = choices
            if (number := self.below(len(moves) + len(templates))) < len(moves):
                self.play(seat, moves[number])
            else:
                for move in self.fill(templates[number - len(moves)], self.dice, self.below(2**32)):
                    self.play(seat, move)
            if (worth := self.ending()) is not None:
                return worth
        return self.even
