"""A game's asides must leave its play alone, and a draw must not wait for a seat that has gone."""

from msgspec.structs import replace

from runebus.matches.scenario import Play
from runebus.matches.table import Table
from runebus.testing.faults import Fault, Law, difference, shown
from runebus.testing.laws import unchanged
from runebus.testing.legality import some
from runebus.testing.purity import pure
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.limits import MAX_ASIDE_CHARS, MAX_ASIDE_TARGETS
from runebus_contracts.match import MatchAside, Resign
from runebus_domain.kernel.asides import asides_of
from runebus_domain.kernel.dice import Dice


def check_out_of_turn(table: Table, dice: Dice) -> None:
    """For one seat, on copies of the table."""
    if table.finished is not None:
        return
    seat = dice.pick(table.seats, "out of turn")
    if table.game.asides:
        with unchanged(table.state, "state"), pure():
            _check_targets(table, seat)
            _check_asides(table, seat, dice)
    if table.game.draws and table.game.resign is not None:
        _check_leaver(table.copy(), seat)


def _check_targets(table: Table, seat: int) -> None:
    for name, aside in table.game.asides.items():
        targets = [] if aside.targets is None else aside.targets(table.view(seat), seat)
        if (
            not isinstance(targets, list | tuple)
            or len(targets) > MAX_ASIDE_TARGETS
            or not all(isinstance(each, str) and 0 < len(each) <= MAX_ASIDE_CHARS for each in targets)
        ):
            rule = f"a list of at most {MAX_ASIDE_TARGETS} texts of 1 to {MAX_ASIDE_CHARS} characters"
            raise Fault(Law.ASIDES, f"the targets of {name!r} must be {rule}, not {shown(targets)}")


def _check_asides(table: Table, seat: int, dice: Dice) -> None:
    for name, targets in some(list(asides_of(table.game, table.match, seat).items()), 1, dice, "asides"):
        command = MatchAside(name, dice.pick(targets, "target"))
        after, then = table.copy(), [Play.of(seat, command)]
        outcome = after.play(seat, command)
        if isinstance(outcome, Refusal) and outcome.code != Code.TOO_MANY_ASIDES:
            raise Fault(Law.ASIDES, f"{shown(command)} is offered, and refused: {outcome.message}", then)
        if (played := replace(after.match, side=table.match.side)) != table.match:
            raise Fault(
                Law.ASIDES, f"after {shown(command)}, {difference(played, table.match, 'match')}", then
            )


def _check_leaver(table: Table, seat: int) -> None:
    if isinstance(table.play(seat, Resign()), Refusal) or table.finished or seat in table.match.left:
        return
    if not table.game.is_out(table.state, seat):
        cause = f"seat {seat} has resigned, but `is_out` is false for it, so a draw would need its consent"
        raise Fault(Law.DRAWS, cause, [Play.of(seat, Resign())])
