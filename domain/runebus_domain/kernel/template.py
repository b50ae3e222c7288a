"""Legal moves that are too many to list: a command with one list field, filled from options."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts.messages import Command
from runebus_domain.kernel.dice import Dice


class Option(Struct, frozen=True):
    """At most one option of a `group` may be picked. One without a group may be picked again and again."""

    value: Any
    label: str
    cost: int = 0
    group: str | None = None


class Template(Struct, frozen=True, kw_only=True):
    """`command` is legal with any `fewest` to `most` options in its `field` that keep within the `budget`."""

    command: Command
    field: str
    options: tuple[Option, ...]
    fewest: int = 0
    most: int
    budget: int | None = None

    def fill(self, picks: Sequence[Option]) -> Command:
        return replace(self.command, **{self.field: tuple(pick.value for pick in picks)})

    def budget_left(self, picks: Sequence[Option]) -> int | None:
        return None if self.budget is None else self.budget - sum(pick.cost for pick in picks)

    def open_options(self, picks: Sequence[Option]) -> list[Option]:
        """What may still be added to `picks`."""
        if len(picks) >= self.most:
            return []
        taken = {pick.group for pick in picks} - {None}
        left = self.budget_left(picks)
        return [
            each for each in self.options if each.group not in taken and (left is None or each.cost <= left)
        ]

    def fill_at_random(self, dice: Dice, *label: str | int) -> Command:
        """As many picks as fit, each uniform among what is still open. `label` sets the rolls apart."""
        picks: list[Option] = []
        while options := self.open_options(picks):
            picks.append(dice.pick(options, *label, "option", len(picks)))
        return self.fill(picks)
