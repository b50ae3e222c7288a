"""How the staff find players, and what they call actors."""

import asyncio
import re
from typing import Annotated, Literal

from litestar import get
from litestar.params import QueryParameter
from msgspec import Struct

from runebus.bus.partitions import partition_count
from runebus.gateway.accounts.directory import read_account
from runebus.gateway.accounts.players import is_erased
from runebus.gateway.http.request import GatewayRequest
from runebus.gateway.http.routes.parameters import Limit
from runebus_contracts.gateway import MAX_PAGE
from runebus_contracts.gateway_http import Account
from runebus_contracts.players import is_player

# What an account does as an operator is done under the token of its actor.
_ACCOUNT_AS_OPERATOR = re.compile(r"operator\.([0-9a-f]{16})")


class Standing(Struct, frozen=True):
    """`former_names` are those that an operator replaced, and `providers` the issuers of its sign-ins."""

    account: Account | None
    erased: bool
    former_names: list[str]
    external_id: str | None
    providers: list[str]


class FoundPlayers(Struct, frozen=True):
    """`more` is true if there are others, or may be."""

    accounts: list[Account]
    more: bool


class Person(Struct, frozen=True):
    name: str | None
    status: Literal["active", "suspended", "erased"]


@get("/v1/operator/players", access="support")
async def search_players(
    request: GatewayRequest,
    name: Annotated[str, QueryParameter(max_length=200, description="Any part, in any case or accents.")],
    limit: Limit = 20,
) -> FoundPlayers:
    """The accounts with this in their names. Those that begin with it come first."""
    return FoundPlayers(*await request.gateway.logins.directory.search(name, limit))


@get("/v1/operator/names", access="support")
async def read_people(
    request: GatewayRequest, actor: Annotated[list[str], QueryParameter(max_items=MAX_PAGE)]
) -> dict[str, Person]:
    """Who these players and operators are. One who has never had an account is left out."""
    people = await asyncio.gather(*(_person(request, each) for each in actor))
    return {each: person for each, person in zip(actor, people, strict=True) if person}


@get("/v1/operator/standing", access="support")
async def read_standing(
    request: GatewayRequest, player: Annotated[str, QueryParameter(max_length=200)]
) -> Standing:
    """An actor's account if it has one, and whether it was erased."""
    directory = request.gateway.logins.directory
    data = await directory.personal_data(player) or {}
    return Standing(
        read_account(player, await directory.fields(player)),
        await is_erased(request.store.redis, player),
        data.get("former_names", []),
        data.get("external_id"),
        data.get("providers", []),
    )


async def _person(request: GatewayRequest, actor: str) -> Person | None:
    redis, players = request.store.redis, [actor] if is_player(actor) else []
    if operator := _ACCOUNT_AS_OPERATOR.fullmatch(actor):
        players = [f"player.{number}.{operator[1]}" for number in range(await partition_count(redis))]
    for player in players:
        if account := read_account(player, await request.gateway.logins.directory.fields(player)):
            return Person(account.name, "suspended" if account.suspended else "active")
        if await is_erased(redis, player):
            return Person(None, "erased")
    return None


ROUTES = [search_players, read_people, read_standing]
