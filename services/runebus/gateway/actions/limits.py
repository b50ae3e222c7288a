"""How much the role `support` may give. The limits are in the store, so every gateway has the same."""

from collections.abc import Iterable
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from redis.asyncio import Redis

from runebus.extension.actions import Action, ActionContext, Fields
from runebus.gateway.actions.log import PREFIX
from runebus_contracts.actions import GrantLimit
from runebus_contracts.ids import whole

LIMITS = PREFIX + "limits"
# Any other thing is a currency.
GOODS = ("items", "cards", "packs")
FOR_GOODS, FOR_A_CURRENCY = GrantLimit(5, 25), GrantLimit(1_000, 10_000)
MAX_LIMIT = 10**12


async def all_limits(redis: Redis) -> dict[str, GrantLimit]:
    """`*` is for any currency that has none of its own."""
    client: Any = redis
    stored = sorted((await client.hgetall(LIMITS)).items())
    chosen = {thing.decode(): msgspec.json.decode(limit, type=GrantLimit) for thing, limit in stored}
    return dict.fromkeys(GOODS, FOR_GOODS) | chosen | {"*": FOR_A_CURRENCY}


async def limits_on(redis: Redis, things: Iterable[str]) -> dict[str, GrantLimit]:
    limits = await all_limits(redis)
    return {thing: limits.get(thing, FOR_A_CURRENCY) for thing in things}


class NewLimit(Fields, frozen=True):
    thing: Annotated[
        str,
        Meta(
            title="Of what",
            description="A currency's id, such as runes, or else items, cards or packs.",
            pattern=whole("[a-z][a-z0-9_-]{0,63}", "a currency's id in small letters, items, cards or packs"),
        ),
    ]
    each: Annotated[int, Meta(title="In one action", ge=0, le=MAX_LIMIT)]
    daily: Annotated[int, Meta(title="In one day", ge=0, le=MAX_LIMIT)]


async def _preview(context: ActionContext, new: NewLimit) -> str:
    old = (await limits_on(context.store.redis, [new.thing]))[new.thing]
    was = f"{old.each:,} and {old.daily:,}"
    return f"Each support agent will be able to give {_amounts(new)}, in place of {was}."


async def _set(context: ActionContext, new: NewLimit) -> str:
    client: Any = context.store.redis
    await client.hset(LIMITS, new.thing, msgspec.json.encode(GrantLimit(new.each, new.daily)))
    return f"Each support agent may give {_amounts(new)}."


def _amounts(new: NewLimit) -> str:
    return f"{new.each:,} {new.thing} in one action and {new.daily:,} in a day"


SET_LIMIT = Action(
    "set_support_limit", "Set support's limit", about=None, fields=NewLimit, preview=_preview, perform=_set
)
