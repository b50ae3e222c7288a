"""The figures of `runebus stats`, whose shape depends on the deployment's services."""

import asyncio
from typing import Annotated

from litestar import get
from litestar.handlers import HTTPRouteHandler
from litestar.params import FromQuery, QueryParameter

from runebus.analytics.catalog import catalog_of
from runebus.analytics.stats import Filters, read_stats, stats_type
from runebus.analytics.stats.report import MAX_SINCE
from runebus.analytics.tables.engine import Limits
from runebus.analytics.tables.lateness import tables_to_read
from runebus.errors import RunebusError
from runebus.gateway.denial import Denied, busy
from runebus.gateway.http.request import GatewayRequest
from runebus.gateway.http.routes.console import QUERY_SECONDS, Word
from runebus.gateway.http.routes.parameters import Limit
from runebus.host.deployment import Deployment
from runebus_contracts.errors import Code

# Players' sockets share this process.
STATS_LIMITS = Limits(seconds=QUERY_SECONDS, megabytes=512, threads=1)


def stats_route(deployment: Deployment) -> HTTPRouteHandler:
    stats = stats_type(catalog_of(deployment))

    @get("/v1/analyst/stats", access="analyst", scope="read")
    async def read_statistics(
        request: GatewayRequest,
        game: Word = None,
        mode: Word = None,
        since: Annotated[int, QueryParameter(ge=0, le=MAX_SINCE, description="In ms since 1970.")] = 0,
        bots: FromQuery[bool] = False,
        forks: FromQuery[bool] = False,
        top: Limit = 20,
    ) -> stats:  # type: ignore[valid-type]
        """The figures of `runebus stats`. A gateway works out one set at a time."""
        turn: asyncio.Lock = request.app.state.setdefault("stats_turn", asyncio.Lock())
        if turn.locked():
            raise busy("other figures are being worked out")
        filters = Filters(game=game, mode=mode, since=since, bots=bots, forks=forks, top=top)
        async with turn:
            try:
                tables = await tables_to_read(request.gateway.bus, deployment)
                return await read_stats(tables, filters, STATS_LIMITS)
            except RunebusError as error:
                raise Denied(Code.INTERNAL_ERROR, f"the tables can't be read: {error}") from None

    return read_statistics
