"""One sentence for each event."""

from typing import assert_never

from runebus_domain.games.elementar.console.words import bonus, title, words
from runebus_domain.games.elementar.model import events
from runebus_domain.games.elementar.model.grid import SIZE, Region


def describe(event: events.AnyEvent) -> str:  # noqa: C901 (one flat case for each event)
    match event:
        case events.BattleBegan():
            return f"{' v '.join(map(title, event.factions))}: {title(event.factions[0])} moves first"
        case events.UnitMoved():
            return f"{event.unit} moves from {event.origin} to {event.to}"
        case events.TerrainChanged():
            return f"The ground at {', '.join(map(str, event.cells))} turns to {words(event.terrain)}"
        case events.UnitAttacked():
            return (
                f"{event.unit} hits {event.target} for {event.damage} ({_sum(event.steps)}), "
                f"leaving {event.hp_after} HP"
            )
        case events.UnitDied():
            return f"{event.unit} falls"
        case events.UnitRevived():
            return f"{event.unit} rises again with {event.hp} HP"
        case events.SeatsEliminated():
            verb = "is" if len(event.seats) == 1 else "are"
            return f"{' and '.join(map(title, event.factions))} {verb} eliminated"
        case events.UnitHealed():
            return f"{event.unit} heals {event.amount} HP ({words(event.cause)}), up to {event.hp_after}"
        case events.UnitHurt():
            return f"{event.unit} loses {event.amount} HP ({words(event.cause)}), leaving {event.hp_after}"
        case events.DynamicEventStruck():
            return f"{words(event.name).capitalize()} in {_place(event.region)}"
        case events.UnitStunned():
            return f"{event.unit} is stunned for its next turn"
        case events.TurnStarted():
            return f"Round {event.round}: {title(event.faction)} to move"
        case events.ModifierGranted():
            return f"{event.unit} gains {_modifier(event.modifier)}"
        case events.ModifierExpired():
            return f"{event.unit} loses {_modifier(event.modifier)}"
        case events.TurnEnded() | events.UnitsWithdrew() | events.BattleDrawn():
            # The next turn's start, the resignation and the verdict say it already.
            return ""
    assert_never(event)


def _sum(steps: tuple[events.Step, ...]) -> str:
    first, *others = steps
    terms = [f"{step.amount:+} {words(step.name)}" for step in others if step.amount]
    return ", ".join((f"{first.amount} {words(first.name)}", *terms))


def _place(region: Region) -> str:
    if (region.width, region.height) == (SIZE, 1):
        return f"row {region.y}"
    cells = region.cells()
    return f"the area from {cells[0]} to {cells[-1]}"


def _modifier(modifier: events.Modifier) -> str:
    return f"{words(modifier.name)} ({bonus(modifier.stat, modifier.amount)})"
