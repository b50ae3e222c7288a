"""The laws that one table is enough to check."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from runebus.matches.scenario import Play
from runebus.matches.table import Table
from runebus.testing.faults import Fault, Law, difference, shown
from runebus_contracts.match import Undo
from runebus_domain.kernel import advice
from runebus_domain.kernel.decider import Change
from runebus_domain.kernel.match import Match
from runebus_domain.kernel.moves import game_moves
from runebus_domain.kernel.narration import narrate
from runebus_domain.kernel.text import plain
from runebus_domain.kernel.viewer import visible_events


def viewers(table: Table) -> list[int | None]:
    return [*table.seats, None]


def is_undoable(table: Table, change: Change) -> bool:
    done = table.match.history.done
    return bool(done) and done[-1].version == change.version


@contextmanager
def unchanged(value: Any, name: str) -> Iterator[None]:
    before = msgspec.json.encode(value)
    yield
    if (after := msgspec.json.encode(value)) != before:
        change = difference(msgspec.json.decode(after), msgspec.json.decode(before), name)
        raise Fault(Law.IMMUTABILITY, f"the rules changed the {name} that they were given: {change}")


def check_undo(before: Table, after: Table, change: Change) -> None:
    """If each event of each move reverts, so does any run of undos and redos."""
    game, state = after.game, before.state
    if game.revert is None or not is_undoable(after, change):
        return
    move = after.match.history.done[-1]
    for event in move.events:
        evolved = game.evolve(state, event)
        with unchanged(evolved, "state"):
            reverted = game.revert(evolved, event)
        if reverted != state:
            cause = f"after {shown(event)} is reverted, {difference(reverted, state, 'state')}"
            raise Fault(Law.UNDO, cause, [Play.of(move.seat, Undo())])
        state = evolved


def check_same(first: Table, second: Table, since: int) -> None:
    """Both tables got the same commands after version `since`."""
    ours, theirs = ([each.events for each in table.changes[since:]] for table in (first, second))
    if ours != theirs:
        cause = (
            difference(theirs[-1], ours[-1], "events") if ours[:-1] == theirs[:-1] and ours and theirs else ""
        )
        raise Fault(Law.DETERMINISM, f"played again, the same commands give other events. {cause}".strip())
    if first.state != second.state:
        cause = difference(second.state, first.state, "state")
        raise Fault(Law.REPLAY, f"when the same events are folded again, {cause}")


def check_snapshot(table: Table) -> None:
    try:
        restored = table.decider.read_snapshot(table.decider.write_snapshot(table.match))
    except (msgspec.MsgspecError, TypeError) as error:
        raise Fault(Law.REPLAY, f"the state doesn't survive a snapshot: {error}") from error
    if restored != table.match:
        raise Fault(Law.REPLAY, f"after a snapshot, {difference(restored, table.match, 'match')}")


def check_replay(table: Table) -> None:
    """The stored events alone, with no command, content or dice, give the live state."""
    match: Match | None = None
    for change in table.changes:
        events = table.decider.read_events(match, msgspec.json.encode(change.events))
        match = table.decider.evolve(match, msgspec.structs.replace(change, events=events))
    if match != table.match:
        raise Fault(Law.REPLAY, f"in a replay, {difference(match, table.match, 'match')}")


def check_screens(table: Table, change: Change, viewer: int | None) -> None:
    """What `viewer` is sent can be written as JSON, and can be shown."""
    game, view = table.game, table.view(viewer)
    events = visible_events(game, change.events, viewer)
    try:
        msgspec.json.encode((view, events))
    except TypeError as error:
        raise Fault(Law.WIRE, f"a view or a redacted event can't be sent: {error}") from error
    plain(game.render(view, table.content))
    for event in (*events, *change.events):
        plain(narrate(game, event, table.match.created.seats))
        if game.teaching.describe_staked:
            plain(narrate(game, event, table.match.created.seats, staked=True))
    if table.finished is not None and viewer is not None:
        game.traits(table.state, viewer)
    _check_teaching(table, view, viewer)


def _check_teaching(table: Table, view: Any, viewer: int | None) -> None:
    game, match, content = table.game, table.match, table.content
    words = [*advice.labels(game, match, view, content), advice.ending(game, match, view, content)]
    if viewer is not None and table.finished is None:
        words += [each.text for each in advice.cautions(game, view, viewer, content)]
        if (advise := game.teaching.advice) is not None:
            words += [
                advise(view, viewer, move, content) for move in game_moves(game, match, viewer, content)[:1]
            ]
    if others := [each for each in words if not isinstance(each, str | None)]:
        raise Fault(Law.WIRE, f"the functions of `teaching` give a string or None, not {others[0]!r}")
