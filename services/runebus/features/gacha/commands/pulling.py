"""What `shop pull` and `shop open` share: the pull, the wait for its items, and what is printed of it."""

import secrets
from typing import NamedTuple

from runebus.extension import RunebusError, events_in
from runebus.extension.cli import StoreFlags, say, say_json, say_table
from runebus.features.gacha.commands.shopper import Shopper, as_shopper
from runebus.features.gacha.receipts import drawn_names
from runebus_contracts import gacha, inventory, ledger
from runebus_contracts.players import stream_of
from runebus_domain.gacha import current_shop
from runebus_domain.gacha.reactions import item_bundles
from runebus_domain.gacha.shop.table import in_order


class _Owed(NamedTuple):
    """The inventory, its version before the pull, and the cause of the pull's last bundle."""

    stream: str
    after: int
    cause: str


def pull_packs(
    store: StoreFlags,
    player: str,
    banner: str | None,
    packs: int,
    seed: str | None,
    json: bool,
    *,
    unopened: bool,
) -> None:
    async def work(shopper: Shopper) -> _Owed | None:
        shop, album = await shopper.store.with_content(current_shop), await shopper.album()
        name = banner or (next(iter(album.packs), None) if unopened else shop.settings.standard)
        if name is None:
            raise RunebusError(f"{player} has no unopened packs")
        if not album.opened:
            await shopper.send(gacha.OpenAlbum())
            album = await shopper.album()
        command = gacha.Pull(
            name, secrets.token_hex(8) if seed is None else seed, packs, album.seed_hash, unopened
        )
        wallet_version = await shopper.store.version(shopper.wallet_stream)
        stream = stream_of(shopper.player, inventory.KIND)
        items_version = await shopper.store.version(stream) if shopper.stockroom.has_items else 0
        record = await shopper.order(command)
        (pulled,) = events_in(record, gacha.PullDelivered)
        currency = shop.banners[name].paid_in if name in shop.banners and not unopened else ledger.RUNES
        left = await shopper.balance_after(pulled.order, currency, wallet_version)
        await _report(shopper, command, pulled, currency, left, json)
        drawn = next(events_in(record, gacha.ItemsDrawn), None)
        return _Owed(stream, items_version, list(item_bundles(drawn))[-1]) if drawn else None

    # Only a pull that has drawn items needs the inventory, which a deployment may leave out.
    if owed := as_shopper(store, player, work, may_be_new=not unopened):
        as_shopper(
            store,
            player,
            lambda shopper: shopper.next_record(owed.stream, owed.after, "cause", owed.cause),
            may_be_new=True,
            also=[inventory.SERVICE],
        )


async def _report(
    shopper: Shopper,
    command: gacha.Pull,
    pulled: gacha.PullDelivered,
    currency: str,
    left: int | None,
    json: bool,
) -> None:
    """`left` is the balance in `currency`, if that isn't runes."""
    balance, unopened = await shopper.balance(), (await shopper.album()).unopened(command.banner).count
    if json:
        say_json(
            {
                "order": pulled.order,
                "cards": pulled.cards,
                "pity": pulled.pity,
                "balance": balance,
                "seed_hash": command.seed_hash,
                "player_seed": command.seed,
                "items": pulled.items,
                "currencies": {} if left is None else {currency: left},
                "unopened": unopened,
            }
        )
        return
    drawn, goods = in_order(pulled.cards, pulled.items), await shopper.goods()
    stock = await shopper.store.with_content(lambda sources: shopper.stockroom.current(sources, pulled.game))
    rows = [
        (str(each.card) if isinstance(each, gacha.Drawn) else each.item, name, each.rarity)
        for each, name in zip(drawn, drawn_names(stock, goods, drawn), strict=True)
    ]
    say_table(("Id" if pulled.items else "Card", "Name", "Rarity"), rows)
    after = f"The balance is {f'{balance:,}' if left is None else goods.amount(left, currency)}"
    if command.unopened:
        after = f"Unopened packs left: {unopened:,}"
    say(f"{after}. Order {pulled.order}, under the seed hash {command.seed_hash}")
