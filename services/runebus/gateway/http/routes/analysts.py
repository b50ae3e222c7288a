"""The live feed for analysts: every log, through the screen that their tables use."""

from typing import Annotated

import msgspec
from litestar import get
from litestar.params import FromQuery, PathParameter, QueryParameter

from runebus.analytics.feed import log_end, read_logged
from runebus.analytics.screening import SafeRecord
from runebus.bus.partitions import partitions_of
from runebus.bus.streams.log import read_log
from runebus.gateway.denial import Denied
from runebus.gateway.http.request import GatewayRequest
from runebus.gateway.http.routes.parameters import DEFAULT_LIMIT, Limit
from runebus.store.connection import read_after
from runebus_contracts import ids
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.keys import PartitionKeys

Position = Annotated[
    str, QueryParameter(pattern=ids.whole("[0-9]{1,18}-[0-9]{1,18}", "an entry id such as 1798165601000-0"))
]


class FeedPage(msgspec.Struct, frozen=True):
    """`next` is the `after` with which to read on, even if there are no records."""

    records: list[SafeRecord]
    next: str


@get("/v1/analyst/logs", access="analyst", scope="read")
async def list_logs(request: GatewayRequest) -> dict[str, str]:
    """Each log, such as `match.0`, and the position of its end."""
    redis = request.gateway.bus.redis
    return {str(log): await log_end(redis, log) for log in await _logs(request)}


@get("/v1/analyst/logs/{log:str}", access="analyst", scope="read")
async def read_safe_log(
    request: GatewayRequest,
    log: Annotated[str, PathParameter(description="A kind and a partition, such as `match.0`.")],
    after: Position = "0-0",
    limit: Limit = DEFAULT_LIMIT,
    wait: FromQuery[bool] = False,
) -> FeedPage:
    """A log's records after a position, with no live secret. `wait` waits up to 2 s if there are none yet."""
    if (partition := {str(each): each for each in await _logs(request)}.get(log)) is None:
        raise Denied(GatewayCode.NOT_FOUND, f"there is no log {log[:64]!r}")
    page = await _page(request, partition, after, limit)
    if wait and not page.records:
        await read_after(request.gateway.bus.redis, PartitionKeys(partition).log, after, 1)
        return await _page(request, partition, after, limit)
    return page


async def _logs(request: GatewayRequest) -> list[ids.Partition]:
    redis, kinds = request.gateway.bus.redis, request.gateway.deployment.aggregates
    return [log for kind in kinds for log in await partitions_of(redis, kind)]


async def _page(request: GatewayRequest, partition: ids.Partition, after: str, limit: int) -> FeedPage:
    gateway, records = request.gateway, list[SafeRecord]()
    async for entry in read_log(gateway.bus.redis, partition, after):
        records.append(await gateway.screened.safe(partition.kind, read_logged(partition, entry)))
        after = entry[0].decode()
        if len(records) == limit:
            break
    gateway.charge_for_reading(request.user, len(records))
    return FeedPage(records, after)


ROUTES = [list_logs, read_safe_log]
