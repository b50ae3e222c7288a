from typing import Annotated

from litestar import get
from litestar.params import PathParameter

from runebus.extension.http import DEFAULT_LIMIT, Denied, GatewayCode, GatewayRequest, Limit, Offset
from runebus.features.webhooks.endpoints import find_endpoint
from runebus.features.webhooks.outbox import Outbox, WebhookFailure, WebhookStatus, all_statuses


@get("/v1/operator/webhooks")
async def list_webhooks(request: GatewayRequest) -> list[WebhookStatus]:
    """Every webhook, with how its deliveries stand. No answer has a secret."""
    return await all_statuses(request.store)


@get("/v1/operator/webhooks/{webhook:str}/failures")
async def list_webhook_failures(
    request: GatewayRequest,
    webhook: Annotated[str, PathParameter()],
    offset: Offset = 0,
    limit: Limit = DEFAULT_LIMIT,
) -> list[WebhookFailure]:
    """A webhook's latest failed attempts, the newest first."""
    if await find_endpoint(request.store, webhook) is None:
        raise Denied(GatewayCode.NOT_FOUND, "there is no such webhook")
    return await Outbox(request.store, webhook).failures(offset, limit)


ROUTES = [list_webhooks, list_webhook_failures]
