"""Finds leaks by playing twins of the match, each of which differs from it by one move or one roll.

While a twin's state differs from the match's and a viewer's `view` of the two is the same, the difference is
a secret from that viewer. Then all else that the viewer gets must be the same too. With one cause for both, a
difference in what they get does tell them the secret. A roll or a move that is shown and leaves nothing
hidden behind makes no twin, so it raises no alarm.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from runebus.matches.scenario import Play, Step, take_step
from runebus.matches.table import SetupRefused, Table
from runebus.testing.faults import Fault, Law, difference, shown
from runebus.testing.laws import is_undoable, viewers
from runebus.testing.legality import listed, offered, refusal_of, some
from runebus.testing.rigging import Label, Rigging
from runebus_contracts.errors import Refusal
from runebus_contracts.match import EVENTS, Reversed
from runebus_contracts.messages import Command, Event, type_name
from runebus_domain.kernel.decider import Change
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.viewer import visible_events


@dataclass
class Twin:
    table: Table
    # What its last step gave.
    change: Change
    cause: str
    bent: Label | None
    # The viewers who can't yet tell it from the match.
    blind: list[int | None]


class Secrecy:
    def __init__(self, rigging: Rigging, reveals: Collection[type[Event]]) -> None:
        self._rigging = rigging
        self._reveals = tuple(reveals)
        self._twins: list[Twin] = []
        self.compared = 0

    def follow(self, step: Step, table: Table, change: Change) -> None:
        """The twins take the step that `table` has taken."""
        twins, self._twins = self._twins, []
        for twin in twins:
            with self._rigging.bending(twin.bent):
                outcome = take_step(twin.table, step)
            if isinstance(outcome, Refusal):
                continue
            twin.change = outcome
            if isinstance(step, Play) and step.seat in twin.blind and is_undoable(table, change):
                self._check_peek(twin, table, change, step.seat)
            self._compare(twin, table, change)

    def add_rolls(
        self,
        labels: Sequence[Label],
        again: Callable[[], tuple[Table, Change | Refusal]],
        table: Table,
        change: Change,
    ) -> None:
        """`again` takes the last step, or opens the match, once more."""
        for label in labels:
            try:
                with self._rigging.bending(label):
                    other, outcome = again()
            except SetupRefused:
                continue
            if not isinstance(outcome, Refusal):
                cause = f"Had the roll {shown(label)} come out otherwise"
                self._compare(Twin(other, outcome, cause, label, viewers(table)), table, change)

    def add_moves(
        self, play: Play, before: Table, table: Table, change: Change, dice: Dice, count: int
    ) -> None:
        for rival in some(list(_rivals(play, before, dice)), count, dice, "rival"):
            other = before.copy()
            if not isinstance(outcome := take_step(other, rival), Refusal):
                cause = f"Had seat {play.seat} sent {shown(rival.command)} instead of {shown(play.command)}"
                blind = [viewer for viewer in viewers(table) if viewer != play.seat]
                self._compare(Twin(other, outcome, cause, None, blind), table, change)

    def check_moves(self, table: Table, commands: Sequence[Command], dice: Dice, keep: int) -> None:
        """What a seat is offered, and how it is refused, must not tell it a secret either."""
        self._twins = list(dice.shuffled(self._twins, "twins")[:keep])
        for twin in self._twins:
            for seat in some([each for each in twin.blind if each is not None], 2, dice, "seats"):
                ours, theirs = (
                    {
                        "legal_moves": listed(each, seat),
                        "templates": each.templates(seat),
                        "refusals": [refusal_of(each, seat, command) for command in commands],
                    }
                    for each in (table, twin.table)
                )
                for name in ours:
                    if ours[name] != theirs[name]:
                        raise _leak(twin, table, seat, difference(ours[name], theirs[name], name))

    def _compare(self, twin: Twin, table: Table, change: Change) -> None:
        # The end of a match publishes its seed, and with it every secret.
        if table.finished or twin.table.finished or twin.table.state == table.state:
            return
        blind = []
        for viewer in twin.blind:
            if table.view(viewer) != twin.table.view(viewer):
                continue
            self.compared += 1
            ours, theirs = (_told(table, each, viewer) for each in (change, twin.change))
            if ours == theirs:
                blind.append(viewer)
            elif self._declared(ours) == self._declared(theirs):
                cause = _telling_event(ours, theirs)
                advice = ". Redact the event, show the fact in `view`, or name the event in `reveals`"
                raise _leak(twin, table, viewer, cause + advice)
        if blind:
            twin.blind = blind
            self._twins.append(twin)

    def _declared(self, events: Sequence[Event]) -> list[Event]:
        return [event for event in events if isinstance(event, self._reveals)]

    def _check_peek(self, twin: Twin, table: Table, change: Change, seat: int) -> None:
        ours, theirs = (
            {"view": each.view(seat), "events": self._declared(_told(table, told, seat))}
            for each, told in ((table, change), (twin.table, twin.change))
        )
        if ours != theirs:
            raise Fault(
                Law.SECRECY,
                f"the last move shows seat {seat} a secret, and can be undone. {twin.cause}, it couldn't"
                f" have told before; now {difference(ours, theirs, 'seen')}. Make the move a barrier",
            )


def _told(table: Table, change: Change, viewer: int | None) -> list[Event]:
    events = visible_events(table.game, change.events, viewer)
    return [event for event in events if isinstance(event, Reversed) or not isinstance(event, EVENTS)]


def _telling_event(ours: Sequence[Event], theirs: Sequence[Event]) -> str:
    one, other = next(pair for pair in zip_longest(ours, theirs) if pair[0] != pair[1])
    if type(one) is type(other):
        return f"in what it is sent, {difference(one, other, type_name(one))}"
    one_name, other_name = ("nothing" if each is None else type_name(each) for each in (one, other))
    return f"it is sent {one_name}, not {other_name}"


def _rivals(play: Play, before: Table, dice: Dice) -> Iterator[Play]:
    """Other moves. One of the same type differs in one field, since a move may be part open, part secret."""
    for command in offered(before, play.seat, dice):
        rival = Play.of(play.seat, command)
        ours, theirs = play.command, rival.command
        changed = [key for key in ours.keys() | theirs.keys() if ours.get(key) != theirs.get(key)]
        if len(changed) == 1 or "type" in changed:
            yield rival


def _leak(twin: Twin, table: Table, viewer: int | None, cause: str) -> Fault:
    who = "a spectator" if viewer is None else f"seat {viewer}"
    secret = difference(table.state, twin.table.state, "state")
    if table.view(viewer) is None:
        cause += ". Its view is None: a game without secrets passes `view=show_state, redact=show_event`"
    return Fault(
        Law.SECRECY,
        f"{who} can learn what `view` hides: that {secret}. "
        f"{twin.cause}, its view would be the same, but {cause}",
    )
