"""What the creator of a match may choose."""

from typing import Annotated

from msgspec import Meta, Struct

from runebus_domain.games.elementar.model.definitions import Percent, Rounds
from runebus_domain.games.elementar.model.grid import CELLS, Board, Cell


class Placement(Struct, frozen=True, forbid_unknown_fields=True):
    """The unit belongs to the seat that has its type's faction."""

    id: str
    type: str
    at: Cell


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    factions: tuple[str, ...] | None = None
    board: Board | None = None
    terrain_shares: dict[str, Percent] | None = None
    units: Annotated[tuple[Placement, ...], Meta(max_length=len(CELLS))] | None = None
    random_events: bool = True
    round_limit: Rounds | None = None


def seats_for(options: Options) -> int | None:
    return None if options.factions is None else len(options.factions)
