from litestar import get

from clans.standings import ClanStanding, read_standings
from runebus.extension.http import DEFAULT_LIMIT, GatewayRequest, Limit, Offset


@get("/v1/clans", access="player")
async def list_clans(
    request: GatewayRequest, offset: Offset = 0, limit: Limit = DEFAULT_LIMIT
) -> list[ClanStanding]:
    """The clans, those with the most wins first."""
    standings = await read_standings(request.store, offset, limit)
    request.charge_for_reading(len(standings))
    return standings


ROUTES = [list_clans]
