"""The screen: a banner, the board, its legend and the units."""

from collections.abc import Iterator

from runebus_domain.games.elementar.console.layout import Line, joined, wrapped
from runebus_domain.games.elementar.console.roster import roster
from runebus_domain.games.elementar.console.words import title, words
from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.grid import SIZE
from runebus_domain.games.elementar.model.state import State
from runebus_domain.games.elementar.rules.outcome import result
from runebus_domain.kernel import Span, Text

RULE_WIDTH = 80
# A symbol is two columns wide. Ten cells of more than six would overflow the screen.
NARROWEST_CELL, WIDEST_CELL = 2, 6


def render(state: State, content: Content) -> Text:
    return joined(
        [
            *_banner(state, content),
            [],
            *_grid(state, content),
            [],
            *_legend(content),
            [],
            [Span("### Units ###", "bold")],
            *roster(state, content),
            [Span(f"Living units: {len(state.living())}/{len(state.units)}")],
            [Span("=" * RULE_WIDTH, "dim")],
        ]
    )


def _banner(state: State, content: Content) -> Iterator[Line]:
    name = state.factions[state.active_seat]
    faction = content.factions[name]
    yield [Span("#" * RULE_WIDTH, "dim")]
    yield [Span(f"ELEMENTARCLASH - Round {state.round}".center(RULE_WIDTH).rstrip(), "bold")]
    yield [Span("#" * RULE_WIDTH, "dim")]
    yield [Span("Active faction: "), Span(f"{faction.symbol} {title(name)}", f"bold {faction.colour}")]
    yield [Span(f"Status: {_status(state)}")]


def _status(state: State) -> str:
    outcome = result(state)
    if outcome is None:
        return "in progress"
    if outcome.ranks.count(1) == 1:
        return f"game over, {title(state.factions[outcome.ranks.index(1)])} wins"
    return f"game over, a draw ({words(outcome.reason)})"


def _grid(state: State, content: Content) -> Iterator[Line]:
    occupants = state.occupants()
    width = min(WIDEST_CELL, max(NARROWEST_CELL, *map(len, state.units)))
    yield [Span("    " + "   ".join(f"{x:<{width}}" for x in range(SIZE)).rstrip(), "dim")]
    for y in range(SIZE):
        line = [Span(f"{y} |", "dim")]
        for x in range(SIZE):
            if (x, y) in occupants:
                cell = _unit_cell(state, occupants[x, y], width, content)
            else:
                cell = Span(content.terrain_at(state.board, (x, y)).symbol + " " * (width - NARROWEST_CELL))
            line += [Span(" "), cell, Span(" |", "dim")]
        yield line


def _unit_cell(state: State, unit_id: str, width: int, content: Content) -> Span:
    seat = state.units[unit_id].seat
    # Long ids tend to differ at the end, as in archer_1 and archer_2.
    label = unit_id if len(unit_id) <= width else f"{unit_id[: width - 3]}~{unit_id[-2:]}"
    emphasis = "bold reverse" if seat == state.active_seat else "bold"
    return Span(label.ljust(width), f"{emphasis} {content.factions[state.factions[seat]].colour}")


def _legend(content: Content) -> Iterator[Line]:
    entries = (Span(f" {each.symbol} {title(name)}", each.colour) for name, each in content.terrain.items())
    return wrapped([Span("Terrain:"), *entries])
