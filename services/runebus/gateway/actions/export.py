"""All that is kept about one player, as they may see it. A new service's own streams are in it unasked."""

import re
from collections.abc import Collection
from functools import partial
from typing import Any

import msgspec

from runebus.errors import RunebusError
from runebus.extension.actions import Action, ActionContext, Done, Fields
from runebus.extension.players import ViewContext
from runebus.extension.service import Aggregate
from runebus.extension.store import Store
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.actions.log import ActionLog, LogFilter
from runebus.host.deployment import Deployment
from runebus.matches.annulments import annulments_of, marked
from runebus.matches.finding import MatchFilter, MatchFinder
from runebus_contracts import ids
from runebus_contracts.players import KIND as PLAYER
from runebus_contracts.players import stream_of

REPEAT_MS = 10 * 60 * 1000


async def player_data(deployment: Deployment, store: Store, actor: str) -> Any:
    seated = MatchFilter(player=actor)
    matches = [each async for each in MatchFinder(store.redis).candidates(seated) if seated.admits(each)]
    data = {
        "player": actor,
        "exported_at": await store.now(),
        "account": await Directory(store.redis).personal_data(actor),
        "matches": marked(matches, await annulments_of(store, deployment.services, matches)),
        "streams": {
            kind: await _own_stream(store, deployment.aggregates[kind], stream_of(actor, kind))
            for kind in deployment.owned_kinds
            if await store.version(stream_of(actor, kind))
        },
        "services": {
            name: await service.player_data(store, actor)
            for name, service in deployment.services.items()
            if service.player_data is not None
        },
        "operators_actions": [
            {"at": each.at, "action": each.action, "reason": each.reason, "text": each.text}
            async for each in ActionLog(store.redis).all(LogFilter(subject=actor))
            if each.status == "done"
        ],
    }
    return msgspec.json.decode(_without_secret_ids(deployment, msgspec.json.encode(data).decode()))


async def _own_stream(store: Store, aggregate: Aggregate, stream: str) -> Any:
    assert aggregate.players is not None
    view, redact = aggregate.players.view, aggregate.players.redact
    history, state = [], aggregate.decider.initial
    async for step in store.replay(aggregate.decider, stream):
        state = step.state
        if redact is not None and (events := [e for e in map(redact, step.change.events) if e is not None]):
            history.append({"version": step.record.version, "at": step.change.at, "events": events})
    now = await store.now(stream)
    seen = view and await store.with_content(lambda sources: view(state, ViewContext(stream, now, sources)))
    found = msgspec.json.decode(msgspec.json.encode({"now": seen, "history": history}))
    return _without_fields(found, aggregate.players.secrets)


def _without_fields(value: Any, names: Collection[str]) -> Any:
    if isinstance(value, dict):
        return {
            name: "hidden" if each and name in names else _without_fields(each, names)
            for name, each in value.items()
        }
    return [_without_fields(each, names) for each in value] if isinstance(value, list) else value


def _without_secret_ids(deployment: Deployment, text: str) -> str:
    """The id of an invitation, say, lets in whoever knows it, and the file passes through other hands."""
    for kind, aggregate in deployment.aggregates.items():
        if aggregate.analysts is not None and aggregate.analysts.secret_ids:
            for token in set(re.findall(rf"\b{kind}\.[0-9]+\.({ids.TOKEN})", text)):
                text = re.sub(rf"(?<=[.\"-]){re.escape(token)}(?![a-z0-9_-])", "hidden", text)
    return text


async def _preview(context: ActionContext, fields: Fields) -> str:
    return f"You will get one JSON file with all that is kept about {context.subject}, as they may see it."


async def _export(deployment: Deployment, context: ActionContext, fields: Fields) -> Done:
    # A repeat makes no entry, so an old id would give new data off the record.
    entry = await ActionLog(context.store.redis).get(context.cause.removeprefix("action:"))
    if entry and entry.status == "done" and await context.store.now() - entry.at > REPEAT_MS:
        raise RunebusError("this export was made a while ago; ask for a new one")
    data = await player_data(deployment, context.store, context.subject)
    return Done(f"The data of {context.subject} is exported.", data, file=f"{context.subject}.json")


def export_action(deployment: Deployment) -> Action[Fields]:
    return Action(
        "export_player",
        "Export data",
        about=PLAYER,
        fields=Fields,
        preview=_preview,
        perform=partial(_export, deployment),
        support=True,
        rerun=True,
    )
