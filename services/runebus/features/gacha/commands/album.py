from collections.abc import Awaitable, Callable
from typing import Annotated

from cyclopts import App, Parameter

from runebus.extension import RunebusError
from runebus.extension.actions import Action
from runebus.extension.cli import (
    DEFAULT_STORE,
    By,
    Json,
    Once,
    Player,
    StoreFlags,
    Why,
    operator,
    say,
    say_json,
    say_table,
)
from runebus.features.gacha.actions import GRANT_CARD, REVOKE_CARD, Cards, card_key
from runebus.features.gacha.commands.shopper import (
    CardName,
    Game,
    Shopper,
    as_shopper,
    find_card,
    say_other_games,
)
from runebus.features.gacha.receipts import receipts
from runebus_contracts import gacha
from runebus_contracts.ledger import RUNES
from runebus_domain.gacha import Receipt, Stock, view
from runebus_domain.gacha.viewer import CardView
from runebus_domain.kernel import events_in

GROUP = "Economy"

album = App(help="Look at a player's cards, improve them, and prove their pulls.")

Change = Callable[[Shopper, int], Awaitable[object]]
Copies = Annotated[int, Parameter(help="How many.")]


@album.command
def show(
    player: Player, /, *, game: Game = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """A player's cards, materials, decks, unopened packs and open orders."""

    async def work(shopper: Shopper) -> None:
        shown = view(await shopper.album())
        if json:
            say_json(shown)
            return
        stock, goods = await shopper.stock(), await shopper.goods()
        if shown.cards:
            headings = ("Card", "Name", "Category", "Rarity", "Copies", "Stars", "Level", "Sells for")
            say_table(headings, [_row(stock, card) for card in shown.cards])
        owned = {card.card for card in shown.cards if card.copies}
        if stock.game:
            say(f"Owned: {len(owned)} of {len(owned | stock.obtainable)} cards")
            materials = [stock.materials(id, amount) for id, amount in shown.materials.items()]
            say(f"Materials: {', '.join(materials) or 'none'}")
            say(f"Decks: {', '.join(shown.decks) or 'none'}")
        say_other_games(stock.game, stock.shop.games)
        if shown.packs:
            say(f"Unopened packs: {', '.join(f'{count:,} {id}' for id, count in shown.packs.items())}")
        for order in shown.orders:
            say(f"Waiting for {goods.amount(order.price, getattr(order, 'currency', RUNES))}: {order.order}")
        if shown.seed_hash:
            say(f"Seed hash: {shown.seed_hash}")

    as_shopper(store, player, work, game=game)


@album.command
def star_up(
    player: Player,
    card: CardName,
    /,
    *,
    game: Game = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Give a card its next star. Star n uses up n duplicates."""
    _change_card(
        store, player, game, card, json, lambda shopper, card: shopper.order(gacha.StarUp(card, game))
    )


@album.command
def upgrade(
    player: Player,
    card: CardName,
    /,
    *,
    game: Game = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Raise a card one level, for runes or materials."""
    _change_card(
        store, player, game, card, json, lambda shopper, card: shopper.order(gacha.UpgradeCard(card, game))
    )


@album.command
def grant(
    player: Player,
    card: CardName,
    copies: Copies = 1,
    /,
    *,
    why: Why,
    by: By = None,
    id: Once = None,
    game: Game = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Give a player a card, on record under your name."""
    _change_card(store, player, game, card, json, _as_operator(GRANT_CARD, copies, by, why, id))


@album.command
def revoke(
    player: Player,
    card: CardName,
    copies: Copies = 1,
    /,
    *,
    why: Why,
    by: By = None,
    id: Once = None,
    game: Game = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Take a card back, on record under your name, even if a deck needs it."""
    _change_card(store, player, game, card, json, _as_operator(REVOKE_CARD, copies, by, why, id))


@album.command
def rotate_seed(player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Reveal the secret seed, so that its pulls can be verified, and commit to a new one."""
    record = as_shopper(store, player, lambda shopper: shopper.send(gacha.RotateSeed()))
    (old,), (new,) = events_in(record, gacha.SeedRevealed), events_in(record, gacha.SeedCommitted)
    if json:
        say_json({"seed": old.seed, "seed_hash": old.seed_hash, "next_seed_hash": new.seed_hash})
    else:
        say(f"Revealed seed: {old.seed}\nIts hash:      {old.seed_hash}\nNext hash:     {new.seed_hash}")


@album.command(name="receipts")
def list_receipts(
    player: Player, /, *, order: str | None = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """A player's pulls, oldest first. With --json, the receipts that `verify-pull` reads.

    Parameters
    ----------
    order
        Only this pull, as in album.0.x7@3.
    """

    async def work(shopper: Shopper) -> list[Receipt]:
        every = receipts(shopper.store, shopper.stockroom, shopper.album_stream)
        return [receipt async for receipt in every if order in (None, receipt.order)]

    found = as_shopper(store, player, work)
    if order and not found:
        raise RunebusError(f"{player} has no delivered pull {order}")
    if json:
        say_json(found)
    elif found:
        rows = [
            (
                each.order,
                each.banner,
                "unopened" if each.unopened else f"{each.price:,} {each.currency}".removesuffix(f" {RUNES}"),
                "revealed" if each.seed else "secret",
                " ".join(
                    str(drawn.card) if isinstance(drawn, gacha.Drawn) else drawn.item for drawn in each.drawn
                ),
            )
            for each in found
        ]
        say_table(("Order", "Banner", "Price", "Seed", "Cards"), rows)
    else:
        say("No pulls yet.")


def _as_operator(action: Action[Cards], copies: int, by: str | None, why: str, id: str | None) -> Change:
    name = operator(by)
    return lambda shopper, card: shopper.context.act(
        action, shopper.player, Cards(card_key(shopper.game, card), copies), by=name, why=why, id=id
    )


def _change_card(
    store: StoreFlags,
    player: str,
    game: str | None,
    words: str,
    json: bool,
    change: Change,
) -> None:
    async def work(shopper: Shopper) -> None:
        stock = await shopper.stock()
        await change(shopper, card := find_card(stock, words))
        owned = (await shopper.album()).owned(card)
        if json:
            say_json(CardView(card, owned.copies, owned.stars, owned.level))
        else:
            say(f"{stock.name(card)}: copies {owned.copies}, stars {owned.stars}, level {owned.level}")

    as_shopper(store, player, work, game=game)


def _row(stock: Stock, owned: CardView) -> tuple[str, ...]:
    card = stock.cards.get(owned.card)
    kind = (card.category, card.rarity) if card else ("", "")
    price = "" if card is None or card.sell_price is None else f"{card.sell_price:,}"
    return (
        str(owned.card),
        stock.name(owned.card),
        *kind,
        str(owned.copies),
        str(owned.stars),
        str(owned.level),
        price,
    )
