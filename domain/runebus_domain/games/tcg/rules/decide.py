"""Who may act, and how. `legal_moves` and `templates` together give what `decide` accepts."""

from runebus_domain.games.tcg.model.commands import AnyCommand, Plan
from runebus_domain.games.tcg.model.content import Content
from runebus_domain.games.tcg.model.events import AnyEvent
from runebus_domain.games.tcg.model.state import State
from runebus_domain.games.tcg.rules.deployment import check, deploy, deployments
from runebus_domain.games.tcg.rules.planning import plan_template, read_plan
from runebus_domain.games.tcg.rules.rounds import concede, end_if_lost, end_turn
from runebus_domain.games.tcg.rules.scene import Scene
from runebus_domain.kernel import Code, Refusal, Template, Turn


def decide(state: State, command: AnyCommand, turn: Turn[Content]) -> list[AnyEvent] | Refusal:
    if turn.seat != state.active:
        return Refusal(Code.NOT_YOUR_TURN, f"it is seat {state.active}'s turn")
    scene = Scene(state, turn.content.rules, turn.dice)
    if isinstance(command, Plan):
        plan = read_plan(state, command, scene.rules)
        if isinstance(plan, Refusal):
            return plan
        scene.emit(plan)
        end_turn(scene)
    else:
        if refusal := check(state, command):
            return refusal
        deploy(scene, command)
        end_if_lost(scene)
    return scene.events


def resign(state: State, turn: Turn[Content]) -> list[AnyEvent]:
    scene = Scene(state, turn.content.rules, turn.dice)
    concede(scene, turn.seat, "resignation")
    return scene.events


def legal_moves(state: State, seat: int, content: Content) -> list[AnyCommand]:
    return [*deployments(state), Plan()] if seat == state.active else []


def templates(state: State, seat: int, content: Content) -> list[Template]:
    template = plan_template(state, content.rules) if seat == state.active else None
    return [] if template is None else [template]


def traits(state: State, seat: int) -> dict[str, list[str]]:
    side = state.sides[seat]
    return {"deck": [side.deck_name], "card": [card.name for card in side.cards.values()]}
