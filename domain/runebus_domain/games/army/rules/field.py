"""A working copy of both armies for the length of one turn, on which deeds are done and undone."""

from msgspec.structs import replace

from runebus_domain.games.army.model.events import Broke, Cloned, Deed, Equipped, Healed
from runebus_domain.games.army.model.state import LETTERS, Army, Unit


class Field:
    def __init__(self, armies: tuple[Army, ...]) -> None:
        self.armies = [list(army) for army in armies]
        self.clones: list[list[Unit]] = [[], []]

    def do(self, deed: Deed, seat: int, place: int) -> None:
        """`seat` and `place` are the target's."""
        unit = self.armies[seat][place]
        if isinstance(deed, Cloned):
            self.clones[seat].append(replace(unit, id=deed.clone))
        else:
            self.armies[seat][place] = _changed(unit, deed, 1)

    def do_all(self, deeds: tuple[Deed, ...]) -> None:
        places = self._places()
        for deed in deeds:
            self.do(deed, seat_of(deed.target), places[deed.target])

    def undo_all(self, deeds: tuple[Deed, ...]) -> None:
        """The clones have left already."""
        places = self._places()
        for deed in reversed(deeds):
            if not isinstance(deed, Cloned):
                army, place = self.armies[seat_of(deed.target)], places[deed.target]
                army[place] = _changed(army[place], deed, -1)

    def _places(self) -> dict[str, int]:
        return {unit.id: place for army in self.armies for place, unit in enumerate(army)}


def seat_of(unit_id: str) -> int:
    return LETTERS.index(unit_id[0])


def _changed(unit: Unit, deed: Deed, direction: int) -> Unit:
    """A killing blow may leave the HP below 0, so that it can be reversed exactly."""
    assert not isinstance(deed, Cloned)
    if isinstance(deed, Healed):
        return replace(unit, hp=unit.hp + direction * deed.hp)
    if not isinstance(deed, Equipped | Broke):
        return replace(unit, hp=unit.hp - direction * deed.damage)
    sign = direction if isinstance(deed, Equipped) else -direction
    return replace(
        unit,
        attack=unit.attack + sign * deed.attack,
        defence=unit.defence + sign * deed.defence,
        ups=tuple(sorted({*unit.ups} ^ {deed.up})),
    )
