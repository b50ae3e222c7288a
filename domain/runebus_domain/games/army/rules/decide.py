from runebus_domain.games.army.model.commands import AnyCommand, Illegal, PlayOut, Recruit, Step
from runebus_domain.games.army.model.content import Content
from runebus_domain.games.army.model.events import PlayOutBegan
from runebus_domain.games.army.model.state import SEATS, State
from runebus_domain.games.army.rules.battle import Battle
from runebus_domain.games.army.rules.play_out import FIRST_PIECE, carry_on
from runebus_domain.games.army.rules.recruiting import army_template, recruit
from runebus_domain.kernel import Command, Event, Refusal, Template, Turn


def decide(state: State, command: AnyCommand, turn: Turn[Content]) -> list[Event] | Refusal:
    if isinstance(command, Recruit):
        return recruit(state, command, turn)
    if state.is_recruiting:
        return Refusal(Illegal.STILL_RECRUITING, "the battle begins when both armies are recruited")
    if isinstance(command, Step):
        event, _ = Battle(state, turn.content, turn.dice).play()
        return [event]
    return [PlayOutBegan(), *carry_on(state, turn.content, turn.dice, FIRST_PIECE)]


def waiting(state: State) -> list[int]:
    return [seat for seat in SEATS if not state.is_recruiting or state.recruits[seat] is None]


def legal_moves(state: State, seat: int, content: Content) -> list[Command]:
    if not state.is_recruiting:
        return [Step(), PlayOut()]
    return [Recruit(random=True)] if state.recruits[seat] is None else []


def templates(state: State, seat: int, content: Content) -> list[Template]:
    return [army_template(state.terms.budget, content)] if state.recruits[seat] is None else []


def timeout(state: State, seat: int, content: Content) -> Command:
    return Recruit(random=True) if state.is_recruiting else PlayOut()
