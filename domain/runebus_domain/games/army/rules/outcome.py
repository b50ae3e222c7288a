from runebus_domain.games.army.model.state import State
from runebus_domain.kernel import Result

DRAW = (1, 1)


def result(state: State) -> Result | None:
    if state.is_recruiting:
        return None
    first, second = state.armies
    if not (first or second):
        return Result(DRAW, "both_destroyed")
    if not (first and second):
        return Result((1, 2) if first else (2, 1), "army_destroyed")
    if state.quiet >= state.terms.quiet_limit:
        return Result(DRAW, "stalemate")
    return Result(DRAW, "turn_limit") if state.turn >= state.terms.turn_limit else None
