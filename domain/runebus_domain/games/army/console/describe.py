"""Events in words."""

from collections import Counter
from collections.abc import Iterable

from runebus_domain.games.army.model import events
from runebus_domain.games.army.model.state import LETTERS, Army
from runebus_domain.kernel import Span, Text

MAX_LINES_A_TURN = 24
STANDING = {"column": "in a column", "three_wide": "three wide", "wall": "in a wall"}
_NEW_LINE = "\n        "


def describe(event: events.AnyEvent) -> Text:
    match event:
        case events.TermsSet(terms):
            return f"The armies will stand {STANDING[terms.formation]}. Each may cost {terms.budget:,}"
        case events.ArmyRecruited(seat, units):
            return f"Seat {seat} recruits army {LETTERS[seat]}" + (f": {muster(units)}" if units else "")
        case events.ArmiesRevealed(armies):
            return f"The armies meet: {' against '.join(map(muster, armies))}"
        case events.PlayOutBegan():
            return "The battle is played to its end"
        case events.TurnPlayed():
            return _turn(event)


def muster(army: Army) -> str:
    return ", ".join(f"{count} {name}" for name, count in Counter(unit.name for unit in army).items())


def _turn(event: events.TurnPlayed) -> Text:
    lines = _at_most(map(_deed, event.deeds))
    text: list[str | Span] = [Span(f"Turn {event.turn}: seat {event.first}'s army goes first", "bold")]
    text += [_NEW_LINE + line for line in lines]
    if event.fallen:
        names = _at_most(f"{each.unit.name} {each.unit.id}" for each in event.fallen)
        text.append(Span(f"{_NEW_LINE}Fallen: {', '.join(names)}", "red"))
    return text


def _at_most(parts: Iterable[str]) -> list[str]:
    every = list(parts)
    more = len(every) - MAX_LINES_A_TURN
    return every if more <= 1 else [*every[:MAX_LINES_A_TURN], f"and {more:,} more"]


def _deed(deed: events.Deed) -> str:
    match deed:
        case events.Struck():
            return f"{deed.by} strikes {deed.target} for {deed.damage}"
        case events.Shot():
            return f"{deed.by} shoots {deed.target} for {deed.damage}"
        case events.Healed():
            return f"{deed.by} heals {deed.target} by {deed.hp}"
        case events.Equipped():
            return f"{deed.by} gives {deed.target} a {deed.up}"
        case events.Broke():
            return f"{deed.by} destroys {deed.target}'s {deed.up}"
        case events.Cloned():
            return f"{deed.by} clones {deed.target} as {deed.clone}"
