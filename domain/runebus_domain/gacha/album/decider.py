from functools import partial, reduce

from msgspec.structs import replace

from runebus_contracts import gacha
from runebus_contracts.errors import Refusal
from runebus_contracts.gacha import GachaCode
from runebus_contracts.messages import Command, Event
from runebus_domain.gacha.album import cards, decks, orders, packs
from runebus_domain.gacha.album.state import Album, evolve, from_stored, to_stored
from runebus_domain.gacha.shop.content import NO_GAME
from runebus_domain.gacha.shop.stock import Stock
from runebus_domain.gacha.shop.stockroom import Stockroom, current_shop
from runebus_domain.kernel import Context, OwnedDecider, Sources, earlier_games, seed_hash


def album_decider(stockroom: Stockroom) -> OwnedDecider[Album]:
    return OwnedDecider(
        kind=gacha.KIND,
        initial=Album(),
        commands=gacha.COMMANDS,
        events=gacha.EVENTS,
        decide=partial(decide, stockroom),
        evolve=evolve,
        may_rest=lambda album: not album.orders,
        earlier=lambda: (
            album_decider(Stockroom(each, stockroom.has_items)) for each in earlier_games(stockroom.all_games)
        ),
        stored=(Album, to_stored, from_stored),
    )


def decide(stockroom: Stockroom, album: Album, command: Command, context: Context) -> list[Event] | Refusal:
    if (game := other_game(command, context.sources)) is None:
        return _open_and_decide(stockroom, album, command, context)
    events = _open_and_decide(stockroom, album.of(game), command, context)
    if isinstance(events, Refusal):
        return events
    return [replace(event, game=game) if hasattr(event, "game") else event for event in events]


def other_game(command: Command, sources: Sources) -> str | None:
    """The game that the command is about, unless that is the shop's default one."""
    if (game := getattr(command, "game", None)) is None:
        return None
    shop = current_shop(sources)
    # A deck of a game that the shop lacks is declined by the default game's stock, in words that are stored.
    if game == shop.default_game or (isinstance(command, gacha.CopyDeck) and game not in shop.games):
        return None
    return str(game)


def _open_and_decide(
    stockroom: Stockroom, album: Album, command: Command, context: Context
) -> list[Event] | Refusal:
    if isinstance(command, decks.DeckCommand):
        if isinstance(tidied := decks.with_tidy_name(album, command, context), Refusal):
            return tidied
        command = tidied
    if album.opened:
        return _decide(stockroom, album, command, context)
    # A secret that is chosen after the player's seed is known would prove nothing.
    if isinstance(command, gacha.Pull | gacha.RotateSeed):
        return Refusal(
            GachaCode.SEED_NOT_COMMITTED, "the album has no secret seed yet; send open_album first"
        )
    opening = [gacha.AlbumOpened(), _new_seed(context)]
    events = _decide(stockroom, reduce(evolve, opening, album), command, context)
    return events if isinstance(events, Refusal) else opening + events


def _decide(stockroom: Stockroom, album: Album, command: Command, context: Context) -> list[Event] | Refusal:
    match command:
        case gacha.DeliverOrder() | gacha.CancelOrder():
            return orders.close(album, command, stockroom, context)
        case gacha.Pull():
            return orders.pull(album, command, stockroom, context)
        case gacha.OpenAlbum():
            return []
        case gacha.RotateSeed():
            if any(isinstance(order, gacha.PullRequested) for order in album.orders.values()):
                return Refusal(
                    GachaCode.PULL_PENDING, "the seed can't be revealed while a pull waits to be paid"
                )
            return [gacha.SeedRevealed(album.seed_hash, album.secret), _new_seed(context)]
        case gacha.DeleteDeck():
            return decks.delete(album, command)
        case gacha.RevokeCards():
            return cards.revoke(album, command, context)
        case gacha.GrantPacks():
            return packs.grant(command, context)
        case gacha.RevokePacks():
            return packs.revoke(album, command)
    stock = stockroom.current(context.sources, album.game)
    if isinstance(command, gacha.CopyDeck):
        return decks.copy(album, command, stock)
    return stock if isinstance(stock, Refusal) else _decide_with(stock, album, command, context)


def _decide_with(stock: Stock, album: Album, command: Command, context: Context) -> list[Event] | Refusal:
    if stock.game == NO_GAME and not isinstance(command, gacha.BuyMaterials):
        return Refusal(GachaCode.UNKNOWN_COLLECTION, "the shop has no game's cards")
    match command:
        case gacha.BuyMaterials():
            return orders.buy_materials(album, command, stock, context)
        case gacha.TakeStarterPack():
            return decks.take_starter_pack(album, stock)
        case gacha.SaveDeck():
            return decks.save(album, command, stock)
    assert isinstance(command, gacha.SellCards | gacha.StarUp | gacha.UpgradeCard | gacha.GrantCards)
    card = stock.card(command.card)
    if isinstance(card, Refusal):
        return card
    match command:
        case gacha.SellCards():
            return cards.sell(album, card, command, context)
        case gacha.StarUp():
            return cards.star_up(album, card, stock, context)
        case gacha.UpgradeCard():
            return orders.upgrade(album, card, stock, context)
        case gacha.GrantCards():
            return cards.grant(album, card, command, context)


def _new_seed(context: Context) -> Event:
    secret = context.sources.entropy()
    return gacha.SeedCommitted(seed_hash(secret), secret)
