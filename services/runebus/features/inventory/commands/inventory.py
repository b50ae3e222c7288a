from typing import Annotated

from cyclopts import App, Parameter

from runebus.client import Record
from runebus.extension import events_in
from runebus.extension.cli import (
    DEFAULT_STORE,
    By,
    CliContext,
    Json,
    Once,
    Player,
    StoreFlags,
    Why,
    read_amounts,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.inventory.actions import GRANT_BUNDLE, REVOKE_ITEMS, SomeItems, WholeBundle
from runebus.features.inventory.commands.waiting import say_done, until_settled
from runebus.features.inventory.commands.words import (
    SERVICES,
    names_of,
    price_text,
    view_of,
)
from runebus_contracts import bundles
from runebus_contracts import inventory as messages
from runebus_contracts.bundles import Bundle, Names
from runebus_contracts.messages import Command, Event
from runebus_domain.inventory import current_catalogue

GROUP = "Economy"

inventory = App(help="Read a player's items, equip or sell them, and grant or revoke any.")

ItemId = Annotated[str, Parameter(help="An item's id, as `runebus inventory items` lists them.")]
Count = Annotated[int, Parameter(help="How many.")]
Entries = Annotated[tuple[str, ...], Parameter(negative=())]


@inventory.command
def items(*, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """The catalogue."""

    async def work(context: CliContext) -> None:
        catalogue, names = await context.store.with_content(current_catalogue), await names_of(context)
        if json:
            return say_json({"items": catalogue.items, "slots": catalogue.slots})
        rows = [
            (
                id,
                item.name,
                "unique" if item.unique else "stackable",
                item.slot or "",
                price_text(item.sell_price, names) if item.sell_price else "",
            )
            for id, item in catalogue.items.items()
        ]
        return (
            say_table(("Item", "Name", "Kind", "Slot", "Sells for"), rows)
            if rows
            else say("There are no items.")
        )

    run(store, work, services=SERVICES)


@inventory.command
def show(player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """A player's items, and what they have equipped."""

    async def work(context: CliContext) -> None:
        actor = await context.find_player(player)
        view = await view_of(context, actor)
        if json:
            return say_json(
                {"player": actor, "items": view.items, "slots": view.slots, "orders": view.orders}
            )
        rows = [
            (
                each.item,
                each.definition.name if each.definition else "(no longer in the catalogue)",
                f"{each.count:,}",
                f"{each.spares:,}" if each.spares else "",
                str(each.definition.slot) if each.definition and each.equipped else "",
            )
            for each in view.items
        ]
        return (
            say_table(("Item", "Name", "Count", "Spares", "Equipped as"), rows)
            if rows
            else say("No items yet.")
        )

    run(store, work, services=SERVICES)


@inventory.command
def equip(player: Player, item: ItemId, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Put an item in its slot, as the player. Their next matches have it."""
    _command(store, player, messages.EquipItem(item), json)


@inventory.command
def unequip(player: Player, slot: str, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Empty a slot, as the player.

    Parameters
    ----------
    slot
        The slot's id, such as nameplate.
    """
    _command(store, player, messages.EmptySlot(slot), json)


@inventory.command
def sell(
    player: Player,
    item: ItemId,
    count: Count = 1,
    /,
    *,
    id: Once = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Sell stackable items, or a unique one's spares, as the player."""
    _command(store, player, messages.SellItems(item, count), json, id=id)


@inventory.command
def grant(
    player: Player,
    /,
    *item: str,
    currency: Entries = (),
    pack: Entries = (),
    why: Why,
    by: By = None,
    id: Once = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Give a player a bundle, on record under your name.

    Parameters
    ----------
    item
        An item's id, or ID=COUNT. Give as many as you like.
    currency
        ID=AMOUNT, such as runes=500. It may be given again.
    pack
        Unopened packs, as BANNER or BANNER=COUNT. It may be given again.
    """

    async def work(context: CliContext) -> None:
        actor, names = await context.find_player(player), await names_of(context)
        bundle = Bundle(
            read_amounts(currency, names.currencies, "currency"),
            read_amounts(item, names.items, "item"),
            read_amounts(pack, names.packs, "banner"),
        )
        async with until_settled(context, actor):
            done = await context.act(GRANT_BUNDLE, actor, WholeBundle(bundle), by=by, why=why, id=id)
        say_done(done, json)

    run(store, work)


@inventory.command
def revoke(
    player: Player,
    item: ItemId,
    count: Count = 1,
    /,
    *,
    why: Why,
    by: By = None,
    id: Once = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Take items from a player, on record under your name."""

    async def work(context: CliContext) -> None:
        actor = await context.find_player(player)
        say_done(await context.act(REVOKE_ITEMS, actor, SomeItems(item, count), by=by, why=why, id=id), json)

    run(store, work, services=SERVICES)


def _command(store: StoreFlags, player: str, command: Command, json: bool, id: str | None = None) -> None:
    async def work(context: CliContext) -> None:
        async with until_settled(context, actor := await context.find_player(player)):
            record = await context.send_to_player(actor, messages.KIND, command, id=id)
        _report(record, await names_of(context), json)

    run(store, work, services=SERVICES)


def _report(record: Record, names: Names, json: bool) -> None:
    if json:
        say_json({"version": record.version, "retry": record.retry, "events": record.events})
    elif record.retry:
        say(f"Nothing changed: this was done at version {record.version}.")
    else:
        for event in events_in(record, *messages.EVENTS):
            say(_sentence(event, names))


def _sentence(event: Event, names: Names) -> str:
    def words(item: str, count: int = 1) -> str:
        return bundles.in_words(Bundle(items={item: count}), names)

    match event:
        case messages.ItemEquipped():
            return f"{words(event.item)} is equipped as the {event.slot}."
        case messages.SlotEmptied():
            return f"{words(event.item)} is no longer equipped."
    assert isinstance(event, messages.ItemsSold)
    return f"Sold {words(event.item, event.count)} for {price_text(event.price, names)}."
