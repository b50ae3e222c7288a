"""One line for each unit: its stats, where it stands, and tags for all that bears on it now."""

from collections.abc import Iterator

from runebus_domain.games.elementar.console.layout import Line, wrapped
from runebus_domain.games.elementar.console.words import bonus, title
from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.events import Stat
from runebus_domain.games.elementar.model.fighter import Fighter
from runebus_domain.games.elementar.model.state import State
from runebus_domain.games.elementar.rules.damage import synergy_of
from runebus_domain.kernel import Span


def roster(state: State, content: Content) -> Iterator[Line]:
    id_width = max(map(len, state.units))
    type_width = max(len(unit.type) for unit in state.units.values())
    for unit_id, unit in sorted(state.units.items(), key=lambda entry: entry[1].seat):
        name = f"{unit_id:<{id_width}} {title(unit.type):<{type_width}}"
        if unit.hp:
            fighter = content.fighter(state, unit_id)
            heading = Span(name, f"bold {fighter.faction.colour}")
            yield from wrapped([heading, *_stats(fighter), *_bonuses(fighter, state), *_conditions(fighter)])
        else:
            yield [Span(f"{name}  fallen", "dim")]


def _stats(fighter: Fighter) -> Iterator[Span]:
    unit, base = fighter.unit, fighter.type
    health = "green" if unit.hp * 2 > base.hp else "yellow" if unit.hp * 4 > base.hp else "red"
    yield Span(f" HP {unit.hp:>3}/{base.hp:<3}", health)
    yield Span(f" ATK {base.attack:>2}  DEF {base.defence:>2}  MOV {base.movement}  RNG {base.range}")
    yield Span(f" Pos {unit.at} {fighter.terrain.symbol}")


def _bonuses(fighter: Fighter, state: State) -> Iterator[Span]:
    """Terrain, synergy and modifiers, summed for each stat."""
    situation: dict[Stat, int] = {
        "attack": fighter.effect.attack + synergy_of(fighter, state),
        "defence": fighter.terrain_defence,
        "movement": 0,
    }
    for stat, amount in situation.items():
        if total := amount + fighter.unit.modifier(stat):
            yield Span(f"[{bonus(stat, total)}]", "green" if total > 0 else "red")


def _conditions(fighter: Fighter) -> Iterator[Span]:
    unit = fighter.unit
    if unit.stunned:
        yield Span("stunned", "bold magenta")
    for word, applies in (("reborn", unit.revivals), ("moved", unit.moved), ("attacked", unit.attacked)):
        if applies:
            yield Span(word, "dim")
