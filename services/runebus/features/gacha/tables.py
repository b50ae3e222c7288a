"""What analysts get of albums."""

from collections.abc import AsyncIterator, Iterator

import structlog
from msgspec import Struct

from runebus.extension import DamagedStream, Record, RunebusError, Store, StoreUnavailable, events_in
from runebus.extension.tables import Shown, StoredTable, Time, View
from runebus_contracts.gacha import (
    KIND,
    Drawn,
    ItemsDrawn,
    PacksGranted,
    PacksRevoked,
    PullDelivered,
    PullRequested,
)
from runebus_contracts.players import owner_of
from runebus_domain.gacha import Shop, tier_odds
from runebus_domain.gacha.shop.rates import SCALE, Rates, Tier
from runebus_domain.gacha.shop.table import in_order

# `seed` is hidden, and so is `cards`, because a deck's list is a secret of the match that it is played in.
_FIELDS = (
    "amount banner by card cause code collection copies level material materials name nonce order packs "
    "pity pity_before player_seed price reason seed_hash shop stars"
)
SHOWN = Shown(_FIELDS.split(), added=["currency", "game", "items", "shortfall", "unopened"])

log = structlog.get_logger()


class PullRow(Struct, frozen=True):
    player: str
    order_id: str
    time: Time
    banner: str
    number: int
    card: int
    rarity: str


class OtherCardRow(PullRow, frozen=True):
    game: str


class PulledItemRow(Struct, frozen=True):
    player: str
    order_id: str
    time: Time
    banner: str
    number: int
    item: str
    count: int
    rarity: str


class PackRow(Struct, frozen=True):
    player: str
    time: Time
    banner: str
    action: str
    change: int
    shortfall: int
    cause: str


class PullOddsRow(Struct, frozen=True):
    player: str
    order_id: str
    time: Time
    banner: str
    shop: str
    tier: int
    rarity: str
    cards: int
    hits: int
    base_rate: float
    long_run_rate: float
    expected: float
    variance: float


async def pull_rows(record: Record, store: Store) -> AsyncIterator[PullRow]:
    for pull in events_in(record, PullDelivered):
        if pull.game is None:
            for row in _cards(record, pull):
                yield PullRow(*row)


async def other_card_rows(record: Record, store: Store) -> AsyncIterator[OtherCardRow]:
    for pull in events_in(record, PullDelivered):
        if pull.game is not None:
            for row in _cards(record, pull):
                yield OtherCardRow(*row, pull.game)


def _cards(record: Record, pull: PullDelivered) -> Iterator[tuple[str, str, Time, str, int, int, str]]:
    player, time = owner_of(record.stream), Time(record.at)
    for number, drawn in enumerate(in_order(pull.cards, pull.items)):
        if isinstance(drawn, Drawn):
            yield player, pull.order, time, pull.banner, number, drawn.card, drawn.rarity


async def item_rows(record: Record, store: Store) -> AsyncIterator[PulledItemRow]:
    player, time = owner_of(record.stream), Time(record.at)
    for pull in events_in(record, PullDelivered):
        for each in pull.items:
            yield PulledItemRow(
                player, pull.order, time, pull.banner, each.number, each.item, each.count, each.rarity
            )


async def pack_rows(record: Record, store: Store) -> AsyncIterator[PackRow]:
    player, time = owner_of(record.stream), Time(record.at)
    for event in events_in(record, PacksGranted, PacksRevoked, PullRequested):
        match event:
            case PacksGranted(banner, packs, cause):
                yield PackRow(player, time, banner, "granted", packs, 0, cause)
            case PacksRevoked(banner, packs, shortfall, cause):
                yield PackRow(player, time, banner, "revoked", -packs, shortfall, cause)
            case PullRequested(unopened=str(banner)):
                yield PackRow(player, time, banner, "opened", -event.packs, 0, event.order)


async def odds_rows(record: Record, store: Store) -> AsyncIterator[PullOddsRow]:
    for pull in events_in(record, PullDelivered):
        if (terms := await _sold_under(store, record.stream, pull)) is not None:
            for row in _odds(owner_of(record.stream), Time(record.at), pull, *terms):
                yield row


async def _sold_under(store: Store, album: str, pull: PullDelivered) -> tuple[str, tuple[Tier, ...]] | None:
    """The hash of the shop that sold the pull, and its banner's tiers."""
    version = int(pull.order.rpartition("@")[2])
    try:
        records = [record async for record in store.records(album, version - 1, version)]
        request = next(events_in(records[0], PullRequested))
    except (DamagedStream, IndexError, StopIteration) as error:
        log.error("a pull's request can't be read", order=pull.order, cause=repr(error))
        return None
    try:
        shop = await store.with_content(lambda sources: sources.content(request.shop, Shop))
    except StoreUnavailable:
        raise
    except RunebusError as error:
        log.error("a pull's odds can't be read", order=pull.order, cause=str(error))
        return None
    return request.shop, shop.banners[request.banner].tiers


def _odds(
    player: str, time: Time, pull: PullDelivered, shop: str, tiers: tuple[Tier, ...]
) -> Iterator[PullOddsRow]:
    """Pity changes the chances from card to card, so what to expect is their sum along this very pull."""
    rates, names = Rates(tiers), [tier.name for tier in tiers]
    counts, chances = rates.counts_of(pull.pity_before), []
    draws = in_order(pull.cards, pull.items)
    for drawn in draws:
        chances.append([chance / SCALE for chance in rates.chances(counts)])
        counts = rates.after(counts, names.index(drawn.rarity))
    for number, odds in enumerate(tier_odds(tiers)):
        yield PullOddsRow(
            player=player,
            order_id=pull.order,
            time=time,
            banner=pull.banner,
            shop=shop,
            tier=number,
            rarity=odds.name,
            cards=len(draws),
            hits=sum(drawn.rarity == odds.name for drawn in draws),
            base_rate=odds.base_rate,
            long_run_rate=odds.long_run_rate,
            expected=sum(each[number] for each in chances),
            variance=sum(each[number] * (1 - each[number]) for each in chances),
        )


TABLES: list[StoredTable | View] = [
    StoredTable(
        "pulls",
        "each card of the shop's default game drawn from a banner",
        row=PullRow,
        kind=KIND,
        rows=pull_rows,
        events=[PullDelivered],
    ),
    StoredTable(
        "pull_odds",
        "each rarity of each delivered pull, with the odds that were in force",
        row=PullOddsRow,
        kind=KIND,
        rows=odds_rows,
        events=[PullDelivered],
    ),
    StoredTable(
        "pulled_items",
        "each item drawn from a banner",
        row=PulledItemRow,
        kind=KIND,
        rows=item_rows,
        events=[ItemsDrawn],
        apart=True,
    ),
    StoredTable(
        "packs",
        "each time that unopened packs were granted, opened or revoked",
        row=PackRow,
        kind=KIND,
        rows=pack_rows,
        events=[PacksGranted, PacksRevoked, PullRequested],
        apart=True,
    ),
    StoredTable(
        "other_games_pulls",
        "each card drawn of a game other than the shop's default one",
        row=OtherCardRow,
        kind=KIND,
        rows=other_card_rows,
        events=[PullDelivered],
        listed=False,
        apart=True,
    ),
    View(
        "pulled_cards",
        "each card drawn from a banner, of any game",
        "SELECT *, NULL::VARCHAR AS game FROM pulls UNION ALL BY NAME FROM stored.other_games_pulls",
    ),
]
