"""The operator's route that starts a match between named players."""

import asyncio
from contextlib import suppress

from litestar import post
from litestar.params import JSONBody

from runebus.extension.http import GatewayRequest, busy
from runebus_contracts.ids import CommandId
from runebus_contracts.matchmaking_starts import MatchRequest, MatchStart, StartMatch, pairing_for
from runebus_contracts.players import is_player
from runebus_domain.matchmaking import PAIRING
from runebus_domain.matchmaking.pairing.arranging import start_of

WAIT_SECONDS = 10
POLL_SECONDS = 0.05


class StartRequest(MatchRequest, frozen=True, kw_only=True):
    """The fields of `start_match`. A repeat under the same `id` is only a retry."""

    id: CommandId


@post("/v1/operator/matches", status_code=200, scope="matches")
async def start_match(request: GatewayRequest, data: JSONBody[StartRequest]) -> MatchStart:
    """Start a match between these players or bots. It is held, settled and listed as any other is."""
    for player in filter(is_player, data.seats):
        await request.require_player(player)
    start = StartMatch(**{name: getattr(data, name) for name in StartMatch.__struct_fields__})
    stream = pairing_for(start, request.user.operator, data.id)
    if error := (await request.send_as_operator(stream, start, id=data.id)).error:
        return MatchStart(stream, error=error)
    with suppress(TimeoutError):
        async with asyncio.timeout(WAIT_SECONDS):
            while not (found := start_of(stream, (await request.store.load(PAIRING, stream)).state)):  # noqa: ASYNC110
                await asyncio.sleep(POLL_SECONDS)
            return found
    raise busy("the match is still being set up, and the same `id` will give it")
