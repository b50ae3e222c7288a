"""Playing to the end, in pieces that are short enough not to hold up other matches."""

from runebus_domain.games.army.model.content import Content
from runebus_domain.games.army.model.events import TurnPlayed
from runebus_domain.games.army.model.state import State
from runebus_domain.games.army.rules.battle import Battle
from runebus_domain.games.army.rules.outcome import result
from runebus_domain.kernel import Dice

# Work is counted, not timed, so that an audit cuts the same pieces. The weights follow what each thing costs
# to decide, store and fold, and tools/benchmarks/play_out.py checks them. Changing one changes the rules.
TURN_WORK = 60
UNIT_WORK = 1
ATTEMPT_WORK = 7
DEED_WORK = 16
# The first piece has room for an ordinary battle. Later ones are smaller, as a command can wait behind two.
FIRST_PIECE = 55_000
LATER_PIECE = 15_000


def is_busy(state: State) -> bool:
    return state.playing_out and result(state) is None


def carry_on(state: State, content: Content, dice: Dice, allowance: int = LATER_PIECE) -> list[TurnPlayed]:
    events: list[TurnPlayed] = []
    work = 0
    while work < allowance and result(state) is None:
        battle = Battle(state, content, dice)
        event, state = battle.play()
        events.append(event)
        work += TURN_WORK + UNIT_WORK * sum(map(len, state.armies)) + ATTEMPT_WORK * battle.attempts
        work += DEED_WORK * (len(event.deeds) + len(event.fallen) + len(event.shifts))
    return events
