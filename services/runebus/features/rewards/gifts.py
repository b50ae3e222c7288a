"""Giving an operator's gift. It can stop at any point and run again, and each player gets the gift once."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Protocol

from msgspec import Struct

from runebus.client import Refused
from runebus.extension import Record, RunebusError, Store
from runebus_contracts import inventory, ledger, matchmaking, rewards
from runebus_contracts.bundles import Bundle
from runebus_contracts.messages import Command
from runebus_contracts.players import owner_of
from runebus_domain.rewards import GIFT
from runebus_domain.rewards.gifts import delivery

BATCH = 200


class Send(Protocol):
    def __call__(self, stream: str, command: Command, *, actor: str, id: str | None) -> Awaitable[Record]:
        """Gives the command's record, or raises `Refused`."""


class GiftOutcome(Struct, frozen=True):
    """`given` players got it in this run, and `had_it` in an earlier one."""

    given: int
    had_it: int


async def everyone(store: Store) -> list[str]:
    """Each player who has a name, or has played or owns something. Guests who only looked are left out."""
    players = await store.named_players()
    for kind in (ledger.KIND, matchmaking.KIND, inventory.KIND, rewards.KIND):
        players |= {owner_of(stream) async for stream in store.streams(kind)}
    return sorted(players - await store.erased_players())


async def gift_named(store: Store, name: str, bundle: Bundle) -> rewards.GiftCreated | None:
    """The gift, if it has begun. It must be of this bundle."""
    gift = (await store.load(GIFT, rewards.gift_stream(name))).state.created
    if gift is not None and gift.bundle != bundle:
        raise RunebusError(
            f"{gift.by} has given something else under the name {name}; give this gift a name of its own"
        )
    return gift


async def give_gift(
    store: Store,
    send: Send,
    name: str,
    bundle: Bundle,
    players: Sequence[str],
    *,
    by: str,
    reason: str,
    after_batch: Callable[[Collection[Record]], Awaitable[None]] | None = None,
) -> GiftOutcome:
    """A later run keeps the first one's operator and reason."""
    while (gift := await gift_named(store, name, bundle)) is None:
        try:
            await send(rewards.gift_stream(name), rewards.CreateGift(bundle, reason), actor=by, id=None)
        except Refused as refused:
            if refused.refusal.code != rewards.RewardsCode.GIFT_EXISTS:
                raise
    had_it = 0
    for start in range(0, len(players), BATCH):
        sends = [delivery(name, gift, player) for player in players[start : start + BATCH]]
        records = await asyncio.gather(
            *(send(each.stream, each.command, actor=rewards.ACTOR, id=each.id) for each in sends)  # type: ignore[arg-type]
        )
        had_it += sum(record.retry for record in records)
        if after_batch is not None:
            await after_batch(records)
    return GiftOutcome(len(players) - had_it, had_it)
