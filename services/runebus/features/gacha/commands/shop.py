from collections import Counter
from typing import Annotated

from cyclopts import App, Parameter

from runebus.extension.cli import (
    DEFAULT_STORE,
    CliContext,
    Json,
    Player,
    StoreFlags,
    moment,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.gacha.commands.odds_tables import say_cards, say_items, say_tiers
from runebus.features.gacha.commands.pulling import pull_packs
from runebus.features.gacha.commands.shopper import (
    CardName,
    Game,
    Shopper,
    accepted,
    as_shopper,
    find_card,
    say_other_games,
)
from runebus_contracts import gacha
from runebus_domain.gacha import Album, ShopView, shop_view
from runebus_domain.kernel import Span, events_in

GROUP = "Economy"

shop = App(help="See what is on sale, and pull, buy and sell as a player.")


@shop.command
def show(
    player: Annotated[str | None, Parameter(help="Show this player's pity and pools.")] = None,
    /,
    *,
    cards: Annotated[bool, Parameter(help="List the odds of each card and item too.")] = False,
    game: Game = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """The banners on sale with their odds, the materials, and a player's unopened packs."""

    async def work(shopper: Shopper) -> ShopView:
        album = await shopper.whole_album() if player else Album()
        now = await shopper.store.now(shopper.album_stream)
        return accepted(
            await shopper.store.with_content(
                lambda sources: shop_view(shopper.stockroom, game, album, now, sources)
            )
        )

    async def for_anyone(context: CliContext) -> ShopView:
        return await work(Shopper(context, "player.0.anyone"))

    view = (
        as_shopper(store, player, work, may_be_new=True)
        if player
        else run(store, for_anyone, services=[gacha.SERVICE])
    )
    if json:
        say_json(view)
        return
    for banner in view.banners:
        if banner.game not in (None, view.game):
            continue
        noun = "item" if not banner.cards else "draw" if banner.items else "card"
        holds = f"{banner.pack_size} {noun}{'' if banner.pack_size == 1 else 's'}"
        until = f", until {moment(banner.closes_at)}" if banner.closes_at else ""
        say(
            [
                Span(f"{banner.id}: {banner.name}", "bold cyan"),
                f". {banner.price:,} {banner.currency_name} for {holds}{until}",
            ]
        )
        say_tiers(banner.tiers)
        for pity in banner.pity if player else ():
            due = f"; pity is due in {pity.due_in}" if pity.due_in else ""
            say(f"{noun.title()}s since the last {pity.tier} or better: {pity.count}{due}")
        if cards:
            say_cards(banner.cards)
            say_items(banner.items)
        say()
    if view.materials:
        say_table(
            ("Material", "Name", "Price"),
            [(id, each.name, f"{each.price:,}") for id, each in view.materials.items()],
        )
    say_other_games(view.game, view.games)
    for packs in view.packs:
        if packs.opens_as is None:
            say(f"Unopened packs of {packs.banner}: {packs.count:,}. This deployment can't open them.")
        else:
            how = f"runebus shop open {player} {packs.banner}{store.flags()}"
            say(f"Unopened packs of {packs.opens_as.name}: {packs.count:,}. To open one: {how}")
    if view.starter_pack:
        flags = (f" --game {game}" if game else "") + store.flags()
        say(f"\nThe starter pack is free: runebus shop starter {player or 'PLAYER'}{flags}")


@shop.command
def starter(
    player: Player, /, *, game: Game = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Take the free starter pack, which makes a deck called starter."""

    async def work(shopper: Shopper) -> None:
        (pack,) = events_in(await shopper.send(gacha.TakeStarterPack(game)), gacha.StarterPackTaken)
        stock = await shopper.stock()
        if json:
            say_json(pack)
        else:
            rows = [(str(id), stock.name(id), str(copies)) for id, copies in Counter(pack.cards).items()]
            say_table(("Card", "Name", "Copies"), rows)

    as_shopper(store, player, work, may_be_new=True, game=game)


@shop.command
def pull(
    player: Player,
    banner: str | None = None,
    /,
    *,
    packs: int = 1,
    seed: str | None = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Buy packs from a banner, and show what they hold.

    Parameters
    ----------
    banner
        Its id. By default, the standard banner.
    packs
        How many, up to 10.
    seed
        The player's own part of the draw. By default, a random one.
    """
    pull_packs(store, player, banner, packs, seed, json, unopened=False)


@shop.command(name="open")
def open_packs(
    player: Player,
    banner: str | None = None,
    /,
    *,
    packs: int = 1,
    seed: str | None = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Open packs that the player was given, and show what they hold. It costs nothing.

    Parameters
    ----------
    banner
        Its id. By default, that of the packs which the player has had longest.
    packs
        How many, up to 10.
    seed
        The player's own part of the draw. By default, a random one.
    """
    pull_packs(store, player, banner, packs, seed, json, unopened=True)


@shop.command
def buy(
    player: Player,
    material: str,
    amount: int = 1,
    /,
    *,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Buy materials for upgrades.

    Parameters
    ----------
    material
        Its id, such as smithing_stone.
    amount
        How many.
    """

    async def work(shopper: Shopper) -> None:
        (bought,) = events_in(
            await shopper.order(gacha.BuyMaterials(material, amount)), gacha.MaterialsDelivered
        )
        balance = await shopper.balance()
        if json:
            say_json({"order": bought.order, "material": material, "amount": amount, "balance": balance})
        else:
            stock = await shopper.stock()
            say(f"Bought {stock.materials(material, amount)}. The balance is {balance:,}.")

    as_shopper(store, player, work, may_be_new=True)


@shop.command
def sell(
    player: Player,
    card: CardName,
    copies: int = 1,
    /,
    *,
    break_decks: bool = False,
    game: Game = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Sell copies that no deck needs.

    Parameters
    ----------
    copies
        How many.
    break_decks
        Sell even the copies that a deck needs.
    """

    async def work(shopper: Shopper) -> None:
        stock, version = await shopper.stock(), await shopper.store.version(shopper.wallet_stream)
        (sale,) = events_in(
            await shopper.send(gacha.SellCards(find_card(stock, card), copies, break_decks, game)),
            gacha.CardsSold,
        )
        if sale.price:
            await shopper.next_record(shopper.wallet_stream, version, "cause", sale.order)
        balance = await shopper.balance()
        if json:
            say_json(
                {
                    "order": sale.order,
                    "card": sale.card,
                    "copies": copies,
                    "price": sale.price,
                    "balance": balance,
                }
            )
        else:
            say(
                f"Sold {copies} {stock.name(sale.card)} for {sale.price:,} runes. The balance is {balance:,}."
            )

    as_shopper(store, player, work, game=game)
