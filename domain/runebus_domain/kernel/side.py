"""What a seat may send beside its moves: asides, and the offers of a draw and their answers."""

from functools import lru_cache

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import Side, SideAction
from runebus_contracts.match import MatchAcceptDraw, MatchAside, MatchDeclineDraw, MatchOfferDraw
from runebus_contracts.messages import Command
from runebus_domain.kernel.asides import asides_of, decide_aside
from runebus_domain.kernel.decider import Context, Decision
from runebus_domain.kernel.draws import decide_draw, draw_commands, open_offer
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match import Match

_LABELS: dict[type[Command], str] = {
    MatchOfferDraw: "Offer a draw",
    MatchAcceptDraw: "Accept the draw",
    MatchDeclineDraw: "Decline",
}


def decide_side(
    game: AnyGame, match: Match, command: Command, seat: int, context: Context
) -> Decision | Refusal:
    if match.finished is not None:
        return Refusal(Code.MATCH_FINISHED, "the match is over")
    if isinstance(command, MatchAside):
        return decide_aside(game, match, command, seat, context.at)
    return decide_draw(game, match, command, seat, context.version)


def side_of(game: AnyGame, match: Match, seat: int | None, version: int) -> Side:
    if seat is None:
        return Side((), open_offer(game, match))
    draws, asides = draw_commands(game, match, seat, version), asides_of(game, match, seat)
    return Side(_actions(game, tuple(draws), tuple(asides.items())), open_offer(game, match))


@lru_cache(maxsize=1_024)
def _actions(
    game: AnyGame, draws: tuple[Command, ...], asides: tuple[tuple[str, tuple[str | None, ...]], ...]
) -> tuple[SideAction, ...]:
    """They seldom differ from one move to the next."""
    return (
        *(SideAction(each, _LABELS[type(each)]) for each in draws),
        *(
            SideAction(MatchAside(name), game.asides[name].text, tuple(filter(None, targets)))
            for name, targets in asides
        ),
    )
