"""What the inventory's commands share: the content in force, and bundles as they are typed and printed."""

from runebus.extension import GAMES
from runebus.extension.cli import CliContext
from runebus_contracts import bundles, gacha, ledger
from runebus_contracts.bundles import Bundle, Names
from runebus_contracts.inventory import KIND, SERVICE
from runebus_contracts.players import stream_of
from runebus_domain import inventory as rules


def has_packs(context: CliContext) -> bool:
    return gacha.SERVICE in context.services


async def names_of(context: CliContext) -> Names:
    return await bundles.names_in_force(context.store)


async def view_of(context: CliContext, player: str) -> rules.InventoryView:
    stream, store = stream_of(player, KIND), context.store
    state = (await store.load(rules.INVENTORY, stream)).state
    catalogue, now = await store.with_content(rules.current_catalogue), await store.now(stream)
    return rules.view(state, catalogue, now, GAMES, store.hidden, has_packs=has_packs(context))


def price_text(price: dict[str, int], names: Names) -> str:
    return bundles.in_words(Bundle(price), names)


# What a command needs that gives no packs.
SERVICES = [SERVICE, ledger.SERVICE]
