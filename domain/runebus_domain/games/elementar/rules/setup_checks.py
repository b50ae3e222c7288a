"""Why a setup can't be played. Each check yields its faults in words, and the first one is the refusal."""

import re
from collections.abc import Iterator

from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.grid import CELLS, SIZE, Cell, on_board
from runebus_domain.games.elementar.model.options import Options
from runebus_domain.kernel import Code, Opening, Refusal

# Ids reach other people's terminals, so they hold nothing that a terminal would act on.
UNIT_ID = re.compile(r"[A-Za-z0-9_.-]{1,32}")


def check_setup(options: Options, opening: Opening[Content]) -> Refusal | None:
    # The order matters: a check may rely on all that those before it have passed.
    for check in (_rated, _factions, _board, _terrain_shares, _units, _armies):
        for fault in check(options, opening):
            return Refusal(Code.BAD_SETUP, fault)
    return None


def _rated(options: Options, opening: Opening[Content]) -> Iterator[str]:
    for name in ("factions", "board", "units"):
        if opening.rated and getattr(options, name) is not None:
            yield f"{name}: a rated match is dealt at random, so this can't be chosen"


def _factions(options: Options, opening: Opening[Content]) -> Iterator[str]:
    known = opening.content.factions
    for faction in options.factions or ():
        if faction not in known:
            yield f"factions: there is no {faction[:32]!r}; there are {', '.join(known)}"
        if (options.factions or ()).count(faction) > 1:
            yield f"factions: {faction} is given twice"
    if options.factions is not None and len(options.factions) != opening.seats:
        yield f"factions: {len(options.factions)} given for {opening.seats} seats"
    if len(known) < opening.seats:
        yield f"factions: the content has only {len(known)} for {opening.seats} seats"


def _board(options: Options, opening: Opening[Content]) -> Iterator[str]:
    if options.board is None:
        return
    letters = opening.content.terrain_names
    if len(options.board) != SIZE:
        yield f"board: {len(options.board)} rows, not {SIZE}"
    for y, row in enumerate(options.board):
        if len(row) != SIZE:
            yield f"board: row {y} has {len(row)} letters, not {SIZE}"
        for x, letter in enumerate(row):
            if letter not in letters:
                yield f"board: {letter!r} at {(x, y)} is no terrain; the letters are {' '.join(letters)}"


def _terrain_shares(options: Options, opening: Opening[Content]) -> Iterator[str]:
    if options.terrain_shares is None:
        return
    known = opening.content.terrain
    if options.board is not None:
        yield "terrain_shares: give either this or a board, not both"
    for name in options.terrain_shares:
        if name not in known:
            yield f"terrain_shares: there is no {name[:32]!r}; there are {', '.join(known)}"
    if (total := sum(options.terrain_shares.values())) != len(CELLS):
        yield f"terrain_shares: they add up to {total}, not {len(CELLS)}"


def _units(options: Options, opening: Opening[Content]) -> Iterator[str]:
    known = opening.content.units
    placed: dict[Cell, str] = {}
    for unit in options.units or ():
        if not UNIT_ID.fullmatch(unit.id):
            yield f"units: an id is 1 to 32 letters, digits, _, . or -, not {unit.id[:40]!r}"
        if unit.id in placed.values():
            yield f"units: the id {unit.id} is given twice"
        if unit.type not in known:
            yield f"units: {unit.id} has the unknown type {unit.type[:32]!r}; there are {', '.join(known)}"
        if not on_board(unit.at):
            yield f"units: {unit.id} is off the board at {unit.at}"
        if unit.at in placed:
            yield f"units: {placed[unit.at]} and {unit.id} are both at {unit.at}"
        placed[unit.at] = unit.id


def _armies(options: Options, opening: Opening[Content]) -> Iterator[str]:
    if options.units is None:
        return
    owners = {unit.id: opening.content.units[unit.type].faction for unit in options.units}
    if options.factions is None:
        if (fielded := len(set(owners.values()))) != opening.seats:
            yield f"units: {opening.seats} seats need units of {opening.seats} factions, not of {fielded}"
        return
    for unit_id, faction in owners.items():
        if faction not in options.factions:
            yield f"units: {unit_id} belongs to {faction}, which has no seat"
    for faction in options.factions:
        if faction not in owners.values():
            yield f"units: {faction} has a seat but no unit"
