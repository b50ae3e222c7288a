"""A first opponent: it comes to fight as the tactician does, but attacks only once in a turn."""

from runebus_domain.games.elementar.model.commands import EndTurn
from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.state import State
from runebus_domain.games.elementar.tactician import tactician
from runebus_domain.kernel import BotTurn, Command


def novice(turn: BotTurn[Content]) -> Command:
    state: State = turn.view
    has_attacked = any(unit.attacked for unit in state.army(turn.seat).values())
    return EndTurn() if has_attacked else tactician(turn)
