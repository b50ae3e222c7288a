"""The screen: the armies face each other across the middle, each in its formation."""

from runebus_domain.games.army.console.describe import muster
from runebus_domain.games.army.model.content import Content
from runebus_domain.games.army.model.state import LETTERS, SEATS, Army, Unit, View
from runebus_domain.games.army.rules.formations import WIDTH, front_size
from runebus_domain.games.army.rules.recruiting import how_to_install
from runebus_domain.kernel import Span, Text

COLOURS = ("cyan", "magenta")
CELL = 11
RANKS_SHOWN = 3
LEVELS_SHOWN = 20
WALL_SIDE = 38


def render(view: View, content: Content) -> Text:
    terms = view.terms
    phase = f"Turn {view.turn}" if all(view.ready) else f"Recruiting, budget {terms.budget:,}"
    text = [Span(f"ARMY BATTLE - {terms.formation.replace('_', ' ')} - {phase}", "bold")]
    if view.quiet * 2 >= terms.quiet_limit:
        text.append(Span(f" (a draw in {terms.quiet_limit - view.quiet} turns without a death)", "yellow"))
    for seat in SEATS:
        text += [Span(f"\nArmy {LETTERS[seat]} (seat {seat}): ", COLOURS[seat]), Span(_summary(view, seat))]
    if any(view.armies):
        text += [Span("\n"), *(_wall(view) if terms.formation == "wall" else _columns(view))]
    if not any(view.armies) and not all(view.ready):
        missing = [kind for kind in content.rules.install if kind not in content.units]
        text += [Span(f"\nNote: {how_to_install(kind, content)}.", "dim") for kind in missing]
    return [*text, Span("\n")]


def _summary(view: View, seat: int) -> str:
    if army := view.armies[seat]:
        return f"{muster(army)}; {sum(unit.hp for unit in army):,} HP"
    if all(view.ready):
        return "destroyed"
    return "ready" if view.ready[seat] else "recruiting"


def _columns(view: View) -> list[Span]:
    """Ranks run outward from the middle. A unit takes three lines."""
    width = WIDTH[view.terms.formation]
    text: list[Span] = []
    for row in range(min(width, max(map(len, view.armies)))):
        left, right = (army[row::width] for army in view.armies)
        for line in range(3):
            text += [Span("\n"), *reversed(_file(left, 0, line))]
            text += [
                Span(" >< " if line == 1 and left and right else "    ", "bold red"),
                *_file(right, 1, line),
            ]
    return text


def _file(units: Army, seat: int, line: int) -> list[Span]:
    """One line of the units that stand behind one another, from the front, and a count of those left out."""
    cells = [_lines(unit, seat)[line] for unit in units[:RANKS_SHOWN]]
    cells += [Span("")] * (RANKS_SHOWN - len(cells))
    more = f"+{len(units) - RANKS_SHOWN}" if line == 1 and len(units) > RANKS_SHOWN else ""
    return [*(Span(cell.text[:CELL].center(CELL), cell.style) for cell in cells), Span(more.center(4), "dim")]


def _lines(unit: Unit, seat: int) -> tuple[Span, Span, Span]:
    ups = unit.ups[0] if len(unit.ups) == 1 else "".join(up[:2] for up in unit.ups)
    return (
        Span(f"{unit.id} {ups}".strip(), f"bold {COLOURS[seat]}"),
        Span(unit.kind, COLOURS[seat]),
        _health(unit),
    )


def _health(unit: Unit) -> Span:
    colour = "green" if unit.hp * 3 > unit.max_hp * 2 else "yellow" if unit.hp * 3 > unit.max_hp else "red"
    return Span(f"{unit.hp}/{unit.max_hp}", colour)


def _wall(view: View) -> list[Span]:
    """One level a line, from the top."""
    sizes = [len(army) for army in view.armies]
    text: list[Span] = []
    for level in range(min(max(sizes), LEVELS_SHOWN)):
        left, right = (_level(view.armies[seat][level : level + 1], seat) for seat in SEATS)
        margin = " " * (WALL_SIDE - sum(len(span.text) for span in left))
        clash = " >< " if level < front_size("wall", *sizes) else "    "
        text += [Span("\n" + margin), *left, Span(clash, "bold red"), *right]
    if max(sizes) > LEVELS_SHOWN:
        left_out, right_out = (f"+{size - LEVELS_SHOWN}" if size > LEVELS_SHOWN else "" for size in sizes)
        text.append(Span(f"\n{left_out:>{WALL_SIDE}}    {right_out}", "dim"))
    return text


def _level(units: Army, seat: int) -> list[Span]:
    text = []
    for unit in units:
        ups = f" ({', '.join(unit.ups)})" if unit.ups else ""
        text += [Span(f"{unit.id} {unit.kind}{ups} ", COLOURS[seat]), _health(unit)]
    return text
