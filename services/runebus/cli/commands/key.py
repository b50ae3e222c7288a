import sys
from typing import Annotated

import msgspec
from cyclopts import App, Parameter

from runebus.bus.clock import store_time
from runebus.bus.job import Bus
from runebus.cli.flags.common import By, Json, Why, operator
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import say, say_json, say_table
from runebus.cli.output.times import moment
from runebus.cli.running import running_deployment
from runebus.errors import RunebusError
from runebus.gateway.accounts.server_keys import ServerKey, ServerKeys
from runebus.gateway.actions.log import ActionLog
from runebus.host.deployment import Deployment

GROUP = "Operate"

key = App(help="Make, list and revoke the keys with which your own servers use the gateway.")


@key.command
def create(
    name: str,
    /,
    *,
    scope: Annotated[tuple[str, ...], Parameter(negative=())],
    why: Why = "",
    by: By = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Make a key, and print it. The store keeps only its hash, so it can't be shown again.

    Parameters
    ----------
    name
        What it is for, such as "web shop".
    scope
        What it may do, such as logins, payments, matches or read. May be repeated.
    """
    wanted, who = {word for each in scope for word in each.lower().replace(",", " ").split()}, operator(by)

    async def work(bus: Bus) -> tuple[ServerKey, str]:
        known = _routes_by_scope(await running_deployment(bus))
        if (unknown := wanted - known.keys()) or not wanted:
            cause = f"no route asks for the scope {min(unknown)[:64]!r}" if unknown else "a key needs a scope"
            raise RunebusError(f"{cause}; there are: {', '.join(known)}")
        made, secret = await ServerKeys(bus.redis).create(name, wanted, who, await store_time(bus.redis))
        text = f"The key “{made.name}” is made, for {', '.join(made.scopes)}."
        await ActionLog(bus.redis).note("create_key", "Make a key", made.id, text, by=who, reason=why)
        return made, secret

    made, secret = run(store, work)
    if json:
        say_json({**msgspec.structs.asdict(made), "key": secret})
    else:
        print(f"This is {made.id}, for {', '.join(made.scopes)}. It can't be shown again.", file=sys.stderr)
        say(secret)


@key.command(name="list")
def list_keys(*, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """List every key, with those that are revoked."""
    found = run(store, lambda bus: ServerKeys(bus.redis).all())
    if json:
        for each in found:
            say_json(each)
    elif found:
        say_table(["Id", "Name", "Scopes", "Made", "By", "Revoked"], list(map(_row, found)))
    else:
        say("There are no keys. `runebus key create` makes one.")


@key.command
def revoke(
    key: str, /, *, why: Why = "", by: By = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """End a key for good. Every gateway refuses it from its next request.

    Parameters
    ----------
    key
        Its id, its name, or the key itself.
    """
    who = operator(by)

    async def work(bus: Bus) -> ServerKey:
        keys = ServerKeys(bus.redis)
        revoked = await keys.revoke(found := await keys.find(key), who, await store_time(bus.redis))
        if found.revoked_at is None:
            text = f"The key “{found.name}” is revoked."
            await ActionLog(bus.redis).note("revoke_key", "Revoke a key", found.id, text, by=who, reason=why)
        return revoked

    revoked = run(store, work)
    if json:
        say_json(revoked)
    else:
        say(f"{revoked.id} ({revoked.name}) is revoked.")


@key.command
def scopes(*, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """List the scopes, and the routes that each opens."""
    known = _routes_by_scope(run(store, running_deployment))
    if json:
        say_json(known)
    else:
        say_table(["Scope", "Route"], [[scope, route] for scope, routes in known.items() for route in routes])


def _routes_by_scope(deployment: Deployment) -> dict[str, list[str]]:
    from runebus.gateway.http.app import routes_by_scope  # Litestar is slow to import.

    return routes_by_scope(deployment)


def _row(key: ServerKey) -> list[str]:
    revoked = "" if key.revoked_at is None else f"{moment(key.revoked_at)} by {key.revoked_by}"
    return [key.id, key.name, ",".join(key.scopes), moment(key.created_at), key.created_by, revoked]
