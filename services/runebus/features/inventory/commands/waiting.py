"""A command waits for the wallet's and the album's part too, since it may be the only process running."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec

from runebus.extension import SendCommand
from runebus.extension.cli import CliContext, say, say_json
from runebus.features.inventory.commands.words import has_packs
from runebus_contracts import gacha, inventory, ledger
from runebus_contracts.actions import ActionResult
from runebus_contracts.players import stream_of
from runebus_domain.inventory import reactions


@asynccontextmanager
async def until_settled(context: CliContext, player: str) -> AsyncIterator[None]:
    """On leaving, waits for all that the player's inventory asked of others meanwhile."""
    store, own = context.store, stream_of(player, inventory.KIND)
    others = [
        stream_of(player, kind) for kind in (ledger.KIND, *([gacha.KIND] if has_packs(context) else []))
    ]
    before = {stream: await store.version(stream) for stream in (own, *others)}
    yield
    asked: list[SendCommand] = []
    async for record in store.records(own, before[own]):
        asked += [*reactions.to_wallet(record), *reactions.to_album(record)]
    commands = [msgspec.to_builtins(each.command) for each in asked if each.stream in others]

    async def is_settled() -> bool | None:
        done = [record.command for stream in others async for record in store.records(stream, before[stream])]
        return all(command in done for command in commands) or None

    await context.wait_for(is_settled, "the inventory has changed")


def say_done(done: ActionResult, json: bool) -> None:
    if json:
        say_json({"retry": done.repeated, "text": done.text, **(done.data or {})})
    else:
        say(f"Nothing changed, since this was done before: {done.text}" if done.repeated else done.text)
