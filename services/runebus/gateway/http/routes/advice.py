"""A seat's questions about its match. They record nothing."""

import time

import msgspec
from litestar import post
from litestar.handlers import HTTPRouteHandler
from litestar.params import JSONBody

from runebus.bus.budget import GUARD
from runebus.extension.store import Store
from runebus.gateway.access.kind import StreamVersion
from runebus.gateway.denial import Denied
from runebus.gateway.http.request import GatewayRequest, look_at
from runebus.gateway.http.routes.parameters import StreamInPath
from runebus.gateway.rate_limits import HintLimiter
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.gateway_http import Hint, WhyNot, WhyNotRequest
from runebus_contracts.match import KIND, SEAT_COMMANDS
from runebus_contracts.messages import type_name
from runebus_domain.kernel import advice
from runebus_domain.kernel.decider import read_command
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.stand_ins import seat_of
from runebus_domain.kernel.versions import game_of

# A move may be costly to decide, and be asked about again and again. This much counts as a request.
SECONDS_PER_REQUEST = 0.002


@post("/v1/matches/{stream:str}/why-not", access="player", status_code=200)
async def ask_why_not(request: GatewayRequest, stream: StreamInPath, data: JSONBody[WhyNotRequest]) -> WhyNot:
    """The refusal that a move of yours would get now, without making it."""
    game, present, seat = await _seated(request, stream)

    def refusal() -> Refusal | None:
        move = read_command(
            data.command, {type_name(each): each for each in (*game.commands, *SEAT_COMMANDS)}
        )
        if isinstance(move, Refusal):
            return move
        return advice.why_not(game, present.state, seat, move, present.content)

    # With no stream named, a question that overruns can't count against the match.
    began = time.thread_time()
    try:
        return WhyNot(present.version, GUARD.run("", 0, f"{game.name} why not", None, refusal))
    finally:
        requests = (time.thread_time() - began) / SECONDS_PER_REQUEST
        request.gateway.rates.charge(request.user.actor, requests, done=True)


def hint_route() -> HTTPRouteHandler:
    limiter = HintLimiter()

    @post("/v1/matches/{stream:str}/hint", access="player", status_code=200)
    async def ask_for_hint(request: GatewayRequest, stream: StreamInPath) -> Hint:
        """What the game's best bot would play in your seat. A rated or staked match has no hints."""
        game, present, seat = await _seated(request, stream)
        question = game, present.state, seat, present.content
        if refusal := GUARD.run("", 0, f"{game.name} hint", None, advice.why_no_hint, *question):
            raise Denied(refusal.code, refusal.message)
        with limiter.one_for(request.user.actor):
            found = await request.store.in_worker(f"{game.name} hint", think_of_hint, stream, seat)
        if isinstance(found, Refusal):
            raise Denied(found.code, found.message)
        return found

    return ask_for_hint


async def think_of_hint(store: Store, stream: str, seat: int) -> Hint | Refusal:
    """Runs in a worker process. The match may have moved on since the hint was asked for."""
    step = await store.current_step(stream)
    match, version = step.state, step.record.version
    game, content = game_of(store.games, match.created), await store.matches.content(match)

    def think() -> Hint | Refusal:
        if refusal := advice.why_no_hint(game, match, seat, content):
            return refusal
        move, text = advice.hint(game, match, seat, version, content, store.steps)
        return Hint(version, msgspec.to_builtins(move), text)

    return GUARD.run("", 0, f"{game.name} hint", None, think)


async def _seated(request: GatewayRequest, stream: str) -> tuple[AnyGame, StreamVersion, int]:
    if not stream.startswith(f"{KIND}."):
        raise Denied(GatewayCode.NOT_FOUND, f"{stream} is not a match")
    _, present = await look_at(request, stream, ["view"])
    if (seat := seat_of(present.state, request.user.actor)) is None:
        raise Denied(Code.NOT_SEATED, "you have no seat in this match")
    return game_of(request.gateway.games, present.state.created), present, seat
