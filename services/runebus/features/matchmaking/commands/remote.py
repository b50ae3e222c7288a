"""Finds a match for `runebus play --server`."""

import asyncio
from contextlib import aclosing, suppress
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from runebus.extension import RunebusError
from runebus.extension.cli import say
from runebus.extension.hooks import MatchFinder, MatchRequest
from runebus_contracts import matchmaking
from runebus_contracts.matchmaking_tickets import MatchmakingCode
from runebus_contracts.messages import Command, type_name
from runebus_contracts.pots import Pot
from runebus_domain.matchmaking.pots import pot_in_words

if TYPE_CHECKING:
    from runebus.client.gateway import GatewayClient

KEEP_TICKET_SECONDS = 10


def find_match(request: MatchRequest) -> MatchFinder:
    return partial(_wait_for_match, _command_for(request), request.command_line + _fee_flags(request))


def _fee_flags(request: MatchRequest) -> str:
    return "".join(f" --fee {fee} --currency {currency}" for currency, fee in (request.fee or {}).items())


def _command_for(request: MatchRequest) -> Command:
    game, opponents, setup, deck = request.game, request.opponents, request.setup, request.deck
    seats, kinds = len(opponents) + 1 if opponents else None, set(opponents)
    if (request.turn_seconds or request.bank) and not request.invite:
        raise RunebusError("on a server, only the host of a private match chooses its clocks: add --invite")
    if request.code is not None:
        if request.invite or opponents or setup:
            raise RunebusError("the host chooses the terms: --code doesn't go with --invite, --vs or --setup")
        if len(code := request.code.strip()) != matchmaking.CODE_LENGTH or not code.isalnum():
            raise RunebusError(f"a code is {matchmaking.CODE_LENGTH} letters and digits, not {code!r}")
        return matchmaking.AcceptInvitation(code, deck, fee=request.fee)
    if request.invite:
        bots = tuple(filter(None, opponents))
        return matchmaking.Invite(
            game, seats, deck, setup, bots, request.turn_seconds, bank=request.bank, fee=request.fee
        )
    if len(kinds) > 1 or (None in kinds and setup):
        raise RunebusError("to mix opponents, or to choose the setup against a human, add --invite")
    if None in kinds:
        return matchmaking.JoinQueue(game, seats=seats, deck=deck, bots=False, fee=request.fee)
    if request.fee:
        raise RunebusError("a match against bots has no entry fee: add --vs human or --invite")
    return matchmaking.PlayBot(game, next(iter(kinds), None), seats, deck, setup)


async def _wait_for_match(command: Command, command_line: str, client: "GatewayClient") -> str:
    outcome = await client.send(matchmaking.KIND, command)
    if outcome.error is not None:
        is_twice = outcome.error.code == MatchmakingCode.TICKET_OPEN
        raise RunebusError(outcome.error.message + ". A second player here needs --data or --name" * is_twice)
    assert outcome.version is not None
    keeping = asyncio.create_task(_keep_ticket(client))
    try:
        async with aclosing(client.follow(matchmaking.KIND, after=outcome.version - 1)) as updates:
            while True:
                for event in (await anext(updates)).events:
                    if event["type"] == type_name(matchmaking.TicketMatched):
                        return str(event["match"])
                    if event["type"] == type_name(matchmaking.TicketClosed):
                        advice = "; give --fee and --currency" * (
                            event["code"] == MatchmakingCode.FEE_NOT_AGREED
                        )
                        raise RunebusError(f"no match: {event['message']}{advice}")
                    if event["type"] == type_name(matchmaking.TicketIssued):
                        if isinstance(command, matchmaking.Invite):
                            say(f"Have your guest run: {command_line} --code {event['code']}")
                        else:
                            if pot := (event["ticket"].get("terms") or {}).get("pot"):
                                say(f"{pot_in_words(msgspec.convert(pot, Pot))} Ctrl-C cancels.")
                            say("Finding a match...")
    except asyncio.CancelledError:
        with suppress(RunebusError):
            await client.send(matchmaking.KIND, matchmaking.CancelTicket(), timeout=2)
        raise
    finally:
        keeping.cancel()
        await asyncio.wait([keeping])


async def _keep_ticket(client: "GatewayClient") -> None:
    while True:
        await asyncio.sleep(KEEP_TICKET_SECONDS)
        with suppress(RunebusError):
            await client.send(matchmaking.KIND, matchmaking.KeepTicket())
