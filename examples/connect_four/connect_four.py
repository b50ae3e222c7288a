"""Connect four: drop a disc into a column, and be the first with four in a line. It has no bot of its own."""

from msgspec import Struct

from runebus_domain.kernel import (
    Command,
    Event,
    Game,
    Refusal,
    Result,
    Teaching,
    Turn,
    show_event,
    show_state,
)

COLUMNS, ROWS = 7, 6
DISCS = "XO"


class State(Struct, frozen=True):
    # Each column's discs from the bottom, as in "XXO".
    columns: tuple[str, ...] = ("",) * COLUMNS
    to_move: int = 0
    winner: int | None = None


class Drop(Command, frozen=True):
    column: int


class Dropped(Event, frozen=True):
    seat: int
    column: int
    wins: bool


DROPS = [Drop(column) for column in range(COLUMNS)]


def makes_four(columns: tuple[str, ...], column: int, disc: str) -> bool:
    if columns[column].endswith(disc * 3):
        return True
    row = len(columns[column])
    for slope in (-1, 0, 1):
        length = 1
        for step in (-1, 1):
            x, y = column + step, row + step * slope
            while 0 <= x < COLUMNS and 0 <= y < len(columns[x]) and columns[x][y] == disc:
                length, x, y = length + 1, x + step, y + step * slope
        if length >= 4:
            return True
    return False


def decide(state: State, drop: Drop, turn: Turn) -> list[Event] | Refusal:
    if turn.seat != state.to_move:
        return Refusal("not_your_turn", "it is the other player's turn")
    if not 0 <= drop.column < COLUMNS or len(state.columns[drop.column]) == ROWS:
        return Refusal("bad_column", f"choose a column from 0 to {COLUMNS - 1} that isn't full")
    return [Dropped(turn.seat, drop.column, makes_four(state.columns, drop.column, DISCS[turn.seat]))]


def evolve(state: State, event: Dropped) -> State:
    columns = list(state.columns)
    columns[event.column] += DISCS[event.seat]
    return State(tuple(columns), 1 - event.seat, event.seat if event.wins else None)


def result(state: State) -> Result | None:
    if state.winner is not None:
        return Result((1, 2) if state.winner == 0 else (2, 1), "four_in_a_line")
    return Result((1, 1), "board_full") if len("".join(state.columns)) == COLUMNS * ROWS else None


def legal_moves(state: State, seat: int, content: None) -> list[Drop]:
    if seat != state.to_move:
        return []
    return [drop for drop in DROPS if len(state.columns[drop.column]) < ROWS]


def render(state: State, content: None) -> str:
    rows = [[column.ljust(ROWS, ".")[row] for column in state.columns] for row in reversed(range(ROWS))]
    return "\n".join(" ".join(map(str, row)) for row in [*rows, range(COLUMNS)])


TEACHING = Teaching(
    goal="Be the first with four discs in a line: across, upwards or on a slant.",
    label=lambda state, seat, content: DISCS[seat],
    ending=lambda state, finished, content: (
        "The board is full." if state.winner is None else f"Seat {state.winner} made a line of four."
    ),
    advice=lambda state, seat, drop, content: f"Drop a disc into column {drop.column}",
    beginner_bot="search-easy",
)

GAME = Game(
    name="connect_four",
    state=State,
    commands=(Drop,),
    events=(Dropped,),
    initial=lambda seats: State(),
    decide=decide,
    evolve=evolve,
    result=result,
    legal_moves=legal_moves,
    view=show_state,
    redact=show_event,
    render=render,
    describe=lambda event: f"Seat {event.seat} drops a disc into column {event.column}.",
    teaching=TEACHING,
)
