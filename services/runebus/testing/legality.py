"""`legal_moves` and `templates` must say exactly what `decide` accepts."""

from collections.abc import Collection, Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from runebus.matches.scenario import Play
from runebus.matches.table import Table
from runebus.testing.faults import Fault, Law, difference, shown
from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Command
from runebus_domain.kernel import moves
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.game import Turn
from runebus_domain.kernel.template import Template

T = TypeVar("T")

REMEMBERED_COMMANDS = 500


def some(items: Sequence[T], count: int, dice: Dice, *label: str | int) -> Sequence[T]:
    if len(items) <= count:
        return items
    return [items[index] for index in sorted({dice.below(len(items), *label, n) for n in range(count)})]


def listed(table: Table, seat: int) -> list[Command]:
    return moves.game_moves(table.game, table.match, seat, table.content)


def fills(template: Template, dice: Dice) -> Iterator[Command]:
    """A full one, a part of it, and the least that it allows."""
    full = template.fill_at_random(dice)
    values = getattr(full, template.field)
    if len(values) >= template.fewest:
        part = template.fewest + dice.below(len(values) - template.fewest + 1, "part")
        for count in dict.fromkeys((len(values), part, template.fewest)):
            yield replace(full, **{template.field: values[:count]})


def offered(table: Table, seat: int, dice: Dice) -> list[Command]:
    return [*listed(table, seat), *(fill for each in table.templates(seat) for fill in fills(each, dice))]


def covers(template: Template, command: Command) -> bool:
    if type(command) is not type(template.command):
        return False
    options = [option.value for option in template.options]
    values = getattr(command, template.field)
    return replace(template.command, **{template.field: values}) == command and all(
        value in options for value in values or ()
    )


def refusal_of(table: Table, seat: int, command: Command) -> Refusal | None:
    try:
        outcome = table.game.decide(table.state, command, Turn(seat, table.content, table.match.dice))
    except Exception as error:
        cause = f"deciding {shown(command)} raises {error!r}"
        raise Fault(Law.NO_CRASH, cause, [Play.of(seat, command)]) from error
    return outcome if isinstance(outcome, Refusal) else None


class Legality:
    """Remembers the commands that a match has offered, to try them where they aren't offered."""

    def __init__(self, unlisted: Collection[type[Command]]) -> None:
        self._unlisted = tuple(unlisted)
        self.seen: list[Command] = []

    def check(self, table: Table, dice: Dice, tries: int) -> None:
        if table.finished is not None:
            return
        offers = [offered(table, seat, dice) for seat in table.seats]
        waiting = table.waiting
        if not any(offers[seat] for seat in waiting):
            raise Fault(Law.TERMINATION, "the match has no result, and no seat that it waits for has a move")
        for seat, commands in enumerate(offers):
            if seat in waiting and not commands:
                raise Fault(Law.LEGAL_MOVES, f"the match waits for seat {seat}, which has no legal move")
            for command in some(commands, tries, dice, "listed", seat):
                _check_accepted(table, seat, command)
                self.seen.append(command)
        del self.seen[:-REMEMBERED_COMMANDS]
        for seat, commands in enumerate(offers):
            for command in some(self.seen, tries, dice, "unlisted", seat):
                if command not in commands and not isinstance(command, self._unlisted):
                    _check_refused(table, seat, command)


def _check_accepted(table: Table, seat: int, command: Command) -> None:
    play = Play.of(seat, command)
    read = table.decider.read_command(table.match, play.command)
    if read != command:
        cause = read.message if isinstance(read, Refusal) else difference(read, command, "command")
        raise Fault(Law.WIRE, f"{shown(command)} doesn't survive JSON: {cause}", [play])
    if (refusal := refusal_of(table, seat, command)) is not None:
        cause = f"{shown(command)} is offered to seat {seat}, and refused: {refusal.message}"
        raise Fault(Law.LEGAL_MOVES, cause, [play])


def _check_refused(table: Table, seat: int, command: Command) -> None:
    if refusal_of(table, seat, command) is None and not any(
        covers(template, command) for template in table.templates(seat)
    ):
        cause = f"{shown(command)} isn't offered to seat {seat}, and is accepted"
        raise Fault(Law.LEGAL_MOVES, cause, [Play.of(seat, command)])
