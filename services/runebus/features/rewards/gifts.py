"""The operators' action `gift`. It can stop at any point and run again, and gives each player one."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from typing import Annotated

from msgspec import Meta, Struct

from runebus.client import Refused
from runebus.extension import Record, RunebusError, Store
from runebus.extension.actions import Action, ActionContext, Done, Fields, Plan
from runebus_contracts import bundles, inventory, ledger, matchmaking, rewards
from runebus_contracts.bundles import Bundle, in_words, names_in_force
from runebus_contracts.ids import Token
from runebus_contracts.matchmaking_tickets import Player
from runebus_contracts.messages import Command
from runebus_contracts.players import owner_of
from runebus_domain.rewards import GIFT
from runebus_domain.rewards.gifts import delivery

BATCH = 200
MAX_PLAYERS = 1_000_000

# Gets a batch's records, and how many players there are in all.
AfterBatch = Callable[[Collection[Record], int], Awaitable[None]]


class GiftFields(Fields, frozen=True):
    name: Annotated[
        Token, Meta(description="Such as launch-week. Each player gets the gift of this name once.")
    ]
    bundle: Bundle
    players: Annotated[tuple[Player, ...], Meta(max_length=MAX_PLAYERS)] = ()
    everyone: bool = False


class GiftOutcome(Struct, frozen=True):
    """`given` players got it in this run, and `had_it` in an earlier one."""

    given: int
    had_it: int


async def recipients(store: Store, fields: GiftFields) -> list[str]:
    """Everyone is each player who has a name, has played or owns something. A mere visitor is not."""
    erased = await store.erased_players()
    if not fields.everyone:
        if gone := erased.intersection(fields.players):
            raise RunebusError(f"{min(gone)} is erased")
        return list(dict.fromkeys(fields.players))
    players = await store.named_players()
    for kind in (ledger.KIND, matchmaking.KIND, inventory.KIND, rewards.KIND):
        players |= {owner_of(stream) async for stream in store.streams(kind)}
    return sorted(players - erased)


async def _begun(store: Store, fields: GiftFields) -> rewards.GiftCreated | None:
    gift = (await store.load(GIFT, rewards.gift_stream(fields.name))).state.created
    if gift is not None and gift.bundle != fields.bundle:
        other = in_words(gift.bundle, await names_in_force(store))
        raise RunebusError(f"the gift {fields.name} is of {other}; give this one a name of its own")
    return gift


async def plan(store: Store, fields: GiftFields) -> Plan:
    if fields.everyone == bool(fields.players):
        raise RunebusError("give either some players or everyone")
    names = await names_in_force(store)
    if cause := bundles.why_not_given(fields.bundle, names):
        raise RunebusError(cause)
    again = f", less any who have had {fields.name} already" if await _begun(store, fields) else ""
    return Plan(f"{_who(await recipients(store, fields))} will get {in_words(fields.bundle, names)}{again}.")


async def give(context: ActionContext, fields: GiftFields, after_batch: AfterBatch | None = None) -> Done:
    """A later run keeps the first one's operator and reason, so that its commands are the same."""
    while (gift := await _begun(context.store, fields)) is None:
        try:
            await context.send(
                rewards.gift_stream(fields.name), rewards.CreateGift(fields.bundle, context.reason)
            )
        except Refused as refused:
            if refused.refusal.code != rewards.RewardsCode.GIFT_EXISTS:
                raise
    players, given = await recipients(context.store, fields), list[str]()
    for start in range(0, len(players), BATCH):
        records = await asyncio.gather(
            *(_send(context, fields.name, gift, player) for player in players[start : start + BATCH])
        )
        given += [owner_of(record.stream) for record in records if not record.retry]
        if after_batch is not None:
            await after_batch(records, len(players))
    outcome = GiftOutcome(len(given), len(players) - len(given))
    text = f"{_who(given)} got {in_words(fields.bundle, await names_in_force(context.store))}."
    return Done(text + (f" {outcome.had_it:,} had it already." if outcome.had_it else ""), outcome)


async def _send(context: ActionContext, name: str, gift: rewards.GiftCreated, player: str) -> Record:
    send = delivery(name, gift, player)
    assert isinstance(send.command, Command)
    return await context.send(send.stream, send.command, actor=send.actor, id=send.id)


def _who(players: list[str]) -> str:
    return players[0] if len(players) == 1 else f"{len(players):,} players" if players else "Nobody"


GIVE_GIFT = Action(
    "gift",
    "Give a gift",
    about=None,
    fields=GiftFields,
    preview=lambda context, fields: plan(context.store, fields),
    perform=give,
    # Each player's own stream records their share, and a log entry of a million would be of no use.
    private=["players"],
    irreversible=True,
)
