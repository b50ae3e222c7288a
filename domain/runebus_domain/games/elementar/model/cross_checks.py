"""The mistakes in content that no single entry shows. Each error names its file and field."""

from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from runebus_domain.games.elementar.model.abilities import HOOKS
from runebus_domain.games.elementar.model.definitions import Ability
from runebus_domain.games.elementar.model.grid import CELLS
from runebus_domain.kernel import ContentError

if TYPE_CHECKING:
    from runebus_domain.games.elementar.model.content import Content


def cross_check(content: "Content") -> None:
    _check_units(content)
    _check_factions(content)
    _check_terrain(content)
    _check_dynamic_events(content)


def _check_units(content: "Content") -> None:
    file = "units.toml"
    for name, unit_type in content.units.items():
        _known(file, f"{name}.faction", unit_type.faction, content.factions)
        _check_abilities(file, f"{name}.abilities", unit_type.abilities, content)


def _check_factions(content: "Content") -> None:
    file = "factions.toml"
    if len(content.factions) < 2:
        raise ContentError(file, "a match needs at least 2 factions")
    _distinct(file, "prefix", {name: faction.prefix for name, faction in content.factions.items()})
    room = min(len(cells) for cells in content.rules.starts)
    for name, faction in content.factions.items():
        own_types = [key for key, unit_type in content.units.items() if unit_type.faction == name]
        for member in faction.army:
            _known(file, f"{name}.army", member, own_types)
        if len(faction.army) > room:
            cause = f"{len(faction.army)} units, but `starts` in rules.toml gives a seat only {room} cells"
            raise ContentError(file, f"{name}.army: {cause}")
        for rival in faction.against:
            _known(file, f"{name}.against", rival, content.factions)
        _check_abilities(file, f"{name}.abilities", faction.abilities, content)


def _check_terrain(content: "Content") -> None:
    file = "terrain.toml"
    _distinct(file, "letter", {name: terrain.letter for name, terrain in content.terrain.items()})
    total = sum(terrain.share for terrain in content.terrain.values())
    if total != len(CELLS):
        raise ContentError(file, f"share: the shares add up to {total}, not {len(CELLS)}")
    for name, terrain in content.terrain.items():
        for faction, effect in terrain.effects.items():
            _known(file, f"{name}.effects", faction, content.factions)
            _known(file, f"{name}.effects.{faction}.becomes", effect.becomes, content.terrain)


def _check_dynamic_events(content: "Content") -> None:
    file = "dynamic_events.toml"
    for name, event in content.dynamic_events.items():
        _known(file, f"{name}.terrain", event.terrain, content.terrain)
        _known(file, f"{name}.becomes", event.becomes, content.terrain)


def _check_abilities(file: str, field: str, abilities: Iterable[Ability], content: "Content") -> None:
    needs = {name: fields for hook in HOOKS for name, fields in hook.needs.items()}
    for ability in abilities:
        _known(file, field, ability.name, needs)
        _known(file, f"{field}.{ability.name}.terrain", ability.terrain, content.terrain)
        for needed in needs[ability.name]:
            if not getattr(ability, needed):
                raise ContentError(file, f"{field}: {ability.name} needs `{needed}`")


def _known(file: str, field: str, name: str | None, names: Collection[str]) -> None:
    if name is not None and name not in names:
        raise ContentError(file, f"{field}: {name!r} is not one of: {', '.join(names) or '(none)'}")


def _distinct(file: str, field: str, values: Mapping[str, str]) -> None:
    owners: dict[str, str] = {}
    for name, value in values.items():
        if owners.setdefault(value, name) != name:
            raise ContentError(file, f"{name}.{field}: {owners[value]} has {value!r} already")
