"""Operators' actions and their log. Each action says for itself whether support may do it."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Annotated, Any

from litestar import get, post
from litestar.params import JSONBody, PathParameter, QueryParameter

from runebus.client import BusClient, OutcomeUnknown, Refused
from runebus.errors import RunebusError
from runebus.extension.actions import Action, Unfinished
from runebus.gateway.accounts.players import NoSuchPlayer
from runebus.gateway.actions.catalogue import actions_of, find_action
from runebus.gateway.actions.forms import form_of
from runebus.gateway.actions.limits import all_limits
from runebus.gateway.actions.log import LogFilter
from runebus.gateway.actions.runner import ActionRunner, Staff, cause_of
from runebus.gateway.actions.searching import search_log
from runebus.gateway.denial import Denied
from runebus.gateway.http.request import GatewayRequest
from runebus.gateway.http.routes.parameters import DEFAULT_LIMIT, Limit, Time
from runebus.store.connection import StoreUnavailable
from runebus_contracts.actions import (
    MAX_ACTION_BYTES,
    ActionForm,
    ActionRequest,
    ActionResult,
    ActionSummary,
    GrantLimit,
    LogPage,
    Preview,
    PreviewRequest,
)
from runebus_contracts.errors import Code
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.mismatch import Mismatch, read_as

Name = Annotated[str, PathParameter(max_length=64)]
Words = Annotated[str, QueryParameter(max_length=200)]


@get("/v1/operator/actions", access="support")
async def list_actions(
    request: GatewayRequest, about: Words = "", subject: Words = ""
) -> list[ActionSummary]:
    """The actions that you may do: all, those `about` one sort of thing, or those that suit its `subject`."""
    found = []
    async with _running(request) as runner:
        for action in actions_of(request.gateway.deployment).values():
            if not _may_do(request, action) or about not in ("", action.about):
                continue
            if about and subject:
                try:
                    context = await runner.context(action, subject)
                except (Denied, NoSuchPlayer):
                    continue
                if action.offered is not None and not await action.offered(context):
                    continue
            found.append(ActionSummary(action.name, action.title, action.about))
    return found


@get("/v1/operator/actions/{name:str}", access="support")
async def read_action_form(request: GatewayRequest, name: Name, subject: Words = "") -> ActionForm:
    """What an action asks for, with the choices that there are for this subject."""
    action = _action(request, name)
    async with _running(request) as runner:
        return await form_of(action, await runner.context(action, subject))


@post(
    "/v1/operator/actions/{name:str}/preview",
    access="support",
    status_code=200,
    request_max_body_size=MAX_ACTION_BYTES,
)
async def preview_action(request: GatewayRequest, name: Name, data: JSONBody[PreviewRequest]) -> Preview:
    """What the action would do, or why it can't be done. It changes nothing."""
    action = _action(request, name)
    async with _running(request) as runner:
        try:
            plan = await runner.preview(action, data.subject, _fields(action, data))
        except StoreUnavailable:
            raise
        except RunebusError as error:
            return Preview(False, await runner.in_words(cause_of(error)))
        return Preview(True, await runner.in_words(plan.text), plan.details)


@post(
    "/v1/operator/actions/{name:str}",
    access="support",
    status_code=200,
    request_max_body_size=MAX_ACTION_BYTES,
)
async def perform_action(request: GatewayRequest, name: Name, data: JSONBody[ActionRequest]) -> ActionResult:
    """Do it, and write it in the log. After `outcome_unknown` or no answer, send the same request again."""
    action, reason = _action(request, name), " ".join(data.reason.split())
    async with _running(request) as runner:
        return await runner.run(action, data.subject, _fields(action, data), reason, data.id)


@get("/v1/operator/log", access="support")
async def search_action_log(
    request: GatewayRequest,
    by: Annotated[str, QueryParameter(max_length=200, description="An operator's name or actor.")] = "",
    subject: Annotated[str, QueryParameter(max_length=200, description="An id, or a player's name.")] = "",
    action: Words = "",
    words: Annotated[str, QueryParameter(max_length=200, description="In the reason or the result.")] = "",
    since: Time = None,
    until: Time = None,
    before: Annotated[
        str | None, QueryParameter(max_length=64, description="The page before's `next`.")
    ] = None,
    limit: Limit = DEFAULT_LIMIT,
) -> LogPage:
    """What operators have done, the newest first. Support sees its own sorts, and what concerns players."""
    own = [name for name, each in actions_of(request.gateway.deployment).items() if each.support]
    wanted = LogFilter(
        by=[by] if by else [],
        subject=subject or None,
        action=action or None,
        words=words,
        since=since or 0,
        until=until,
        open_actions=None if request.user.role == "operator" else own,
    )
    return await search_log(request.gateway.bus, wanted, before, limit)


@get("/v1/operator/limits", access="support")
async def read_support_limits(request: GatewayRequest) -> dict[str, GrantLimit]:
    """What each support agent may give, by thing. `*` is any other currency."""
    return await all_limits(request.store.redis)


def _may_do(request: GatewayRequest, action: Action[Any]) -> bool:
    return action.support or request.user.role == "operator"


def _action(request: GatewayRequest, name: str) -> Action[Any]:
    if not _may_do(request, action := find_action(request.gateway.deployment, name)):
        raise Denied(Code.FORBIDDEN, "this is for operators")
    return action


def _fields(action: Action[Any], data: PreviewRequest) -> Any:
    try:
        return read_as(data.fields, action.fields)
    except Mismatch as error:
        raise Denied(GatewayCode.BAD_REQUEST, str(error)) from None


@asynccontextmanager
async def _running(request: GatewayRequest) -> AsyncIterator[ActionRunner]:
    """An action's own error is meant for the operator, who is told it in full."""
    gateway, user = request.gateway, request.user
    clients: list[BusClient] = []

    async def client() -> BusClient:
        if not clients:
            clients.append(await stack.enter_async_context(BusClient(gateway.bus.url)))
        return clients[0]

    staff = Staff(user.operator, user.actor, is_support=user.role != "operator")
    runner = ActionRunner(gateway.bus, gateway.deployment, gateway.store, client, staff)
    async with AsyncExitStack() as stack:
        try:
            yield runner
        except (Unfinished, OutcomeUnknown) as error:
            raise Denied(GatewayCode.OUTCOME_UNKNOWN, await runner.in_words(str(error))) from None
        except Refused as error:
            # A crash's own text could quote a secret.
            if error.refusal.code == Code.INTERNAL_ERROR:
                raise Denied(
                    Code.INTERNAL_ERROR, "the server failed on this, and kept a dead letter"
                ) from None
            raise
        except (Denied, NoSuchPlayer, StoreUnavailable):
            raise
        except RunebusError as error:
            raise Denied(GatewayCode.BAD_REQUEST, await runner.in_words(str(error))) from None


ROUTES = [
    list_actions,
    read_action_form,
    preview_action,
    perform_action,
    search_action_log,
    read_support_limits,
]
