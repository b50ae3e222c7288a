"""What a match with banks of time remembers besides its deadline."""

from msgspec import Struct

from runebus_contracts.match import MatchDeadlineSet
from runebus_contracts.messages import Event
from runebus_domain.kernel.decider import Change
from runebus_domain.kernel.undo import UndoHistory

MAX_SPELLS = 500


class Spell(Struct, frozen=True, gc=False, array_like=True):
    """A time during which the clocks of `seats` ran."""

    start: int
    end: int
    seats: tuple[int, ...]


class BankState(Struct, frozen=True, gc=False):
    """Only a `wake` tells of outages, so the `spells` since the last one are kept to be given back.

    `earned` has, by version, the seats that gained an increment from each move that can still be undone.
    """

    spells: tuple[Spell, ...] = ()
    earned: dict[int, tuple[int, ...]] = {}


def after_deadline(
    state: BankState | None,
    old: MatchDeadlineSet | None,
    new: MatchDeadlineSet,
    change: Change,
    history: UndoHistory[Event],
) -> BankState:
    """`history` is from after the change."""
    assert new.banks is not None
    if state is None or old is None or old.banks is None:
        return BankState()
    spells = (
        ()
        if new.banks.checked == new.since
        else (*state.spells, Spell(old.since, new.since, old.banks.running))
    )
    earned = {**state.earned, change.version: new.banks.earned}
    versions = (move.version for move in (*history.done, *history.undone))
    return BankState(spells[-MAX_SPELLS:], {each: earned[each] for each in versions if earned.get(each)})
