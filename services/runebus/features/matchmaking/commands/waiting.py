"""Waits for matchmaking's sagas: for a ticket to get a match, and for a match to be settled."""

import asyncio
import sys
from contextlib import suppress

from runebus.client import BusClient, Refused
from runebus.extension import Record, RunebusError, events_in
from runebus.extension.cli import CliContext
from runebus_contracts import matchmaking as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_domain.matchmaking import PAIRING
from runebus_domain.matchmaking.pairing.state import Pairing

KEEPS_PER_LIFETIME = 3


async def seat_for(context: CliContext, issued: Record) -> messages.TicketMatched:
    """Keep the ticket alive until it has a match. If this is interrupted, the ticket is cancelled."""
    client, stream, player = await context.client(), issued.stream, issued.actor
    lifetime = (next(events_in(issued, messages.TicketIssued)).expires - issued.at) / 1000
    matched = asyncio.ensure_future(_until_matched(client, issued))
    try:
        while not (await asyncio.wait([matched], timeout=lifetime / KEEPS_PER_LIFETIME))[0]:
            await client.send(stream, messages.KeepTicket(), actor=player)
    except asyncio.CancelledError:
        with suppress(RunebusError):
            await client.send(stream, messages.CancelTicket(), actor=player, timeout=3)
        raise
    finally:
        matched.cancel()
    return matched.result()


async def _until_matched(client: BusClient, issued: Record) -> messages.TicketMatched:
    async for record in client.follow(issued.stream, after=issued.version):
        for closed in events_in(record, messages.TicketClosed):
            raise Refused(Refusal(closed.code, closed.message))
        for hindered in events_in(record, messages.TicketHindered):
            print(f"Still waiting: {hindered.message}.", file=sys.stderr)
        for matched in events_in(record, messages.TicketMatched):
            return matched
    raise AssertionError("following never ends")


async def settled(context: CliContext, match: str) -> Pairing:
    """Wait until the match's runes and trophies have been dealt with."""

    async def look() -> Pairing | None:
        pairing = (await context.store.load(PAIRING, pairing_of(match) or "")).state
        return pairing if pairing and pairing.step == "settled" else None

    return await context.wait_for(look, f"{match} is over")
