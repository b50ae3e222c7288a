"""A game whose rolls can be listed, and changed one at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from msgspec.structs import replace

from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.game import AnyGame

Label: TypeAlias = tuple[str | int, ...]


class Rigging:
    """`game` plays as the original does, except inside `bending`."""

    def __init__(self, game: AnyGame) -> None:
        self.bent: Label | None = None
        self.rolled: dict[Label, None] = {}
        self.game = replace(
            game,
            setup=self._rigged(game.setup),
            decide=self._rigged(game.decide),
            resign=game.resign and self._rigged(game.resign),
            carry_on=game.carry_on and self._rigged(game.carry_on),
        )

    @contextmanager
    def bending(self, label: Label | None) -> Iterator[None]:
        """The roll with this label comes out otherwise."""
        self.bent = label
        try:
            yield
        finally:
            self.bent = None

    def _rigged(self, rule: Callable[..., Any]) -> Callable[..., Any]:
        def rigged(*arguments: Any) -> Any:
            *rest, last = arguments
            if isinstance(last, Dice):
                return rule(*rest, _RiggedDice(last, self))
            return rule(*rest, replace(last, dice=_RiggedDice(last.dice, self)))

        return rigged


class _RiggedDice(Dice):
    def __init__(self, fair: Dice, rigging: Rigging) -> None:
        self._fair = fair
        self._rigging = rigging

    def below(self, sides: int, *label: str | int) -> int:
        roll = self._fair.below(sides, *label)
        if sides == 1:
            return roll
        self._rigging.rolled[label] = None
        if label == self._rigging.bent:
            return (roll + 1 + self._fair.below(sides - 1, "bent", *label)) % sides
        return roll
