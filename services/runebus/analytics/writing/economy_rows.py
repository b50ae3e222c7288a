"""The rows of wallets and albums."""

from collections.abc import AsyncIterator, Iterator, Sequence
from functools import partial

import structlog
from redis.asyncio import Redis

from runebus.analytics.tables.rows import MovementRow, PullOddsRow, PullRow, Row, Time
from runebus.analytics.writing.events import numbered
from runebus.bus.clock import sources_for
from runebus.bus.content.sources import loading
from runebus.bus.streams.reading import DamagedStream, read_entries, read_record
from runebus.errors import RunebusError
from runebus_contracts.gacha import PullDelivered, PullRequested
from runebus_contracts.ledger import RunesCredited, RunesDebited
from runebus_contracts.players import owner_of
from runebus_contracts.record import StoredRecord
from runebus_domain.gacha import Shop, tier_odds
from runebus_domain.gacha.shop.rates import SCALE, Rates, Tier

REQUESTS_KEPT = 50_000

log = structlog.get_logger()


async def wallet_rows(record: StoredRecord, types: Sequence[str]) -> AsyncIterator[Row]:
    for number, entry in numbered(record, RunesCredited, RunesDebited):
        yield MovementRow(
            player=owner_of(record.stream),
            version=record.version,
            number=number,
            time=Time(record.at),
            amount=entry.amount if isinstance(entry, RunesCredited) else -entry.amount,
            account=entry.account,
            purpose=entry.purpose,
            cause=entry.cause,
            balance=entry.balance,
            operator=entry.by,
            reason=entry.reason,
        )


class AlbumRows:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._sources = sources_for(redis, {})
        # By order, those that the log has shown and that aren't delivered yet. It saves a read for each.
        self._requests: dict[str, PullRequested] = {}

    async def rows(self, record: StoredRecord, types: Sequence[str]) -> AsyncIterator[Row]:
        player, time = owner_of(record.stream), Time(record.at)
        for _, pull in numbered(record, PullRequested, PullDelivered):
            if isinstance(pull, PullRequested):
                if len(self._requests) >= REQUESTS_KEPT:
                    self._requests.clear()
                self._requests[pull.order] = pull
                continue
            assert isinstance(pull, PullDelivered)
            for number, drawn in enumerate(pull.cards):
                yield PullRow(player, pull.order, time, pull.banner, number, drawn.card, drawn.rarity)
            if (pinned := await self._pinned(record.stream, pull)) is not None:
                for row in _odds(player, time, pull, *pinned):
                    yield row

    async def _pinned(self, album: str, pull: PullDelivered) -> tuple[str, tuple[Tier, ...]] | None:
        """The hash of the shop that sold the pull, and its banner's tiers."""
        version = int(pull.order.rpartition("@")[2])
        try:
            if (request := self._requests.pop(pull.order, None)) is None:
                entries = [entry async for entry in read_entries(self._redis, album, version - 1, version)]
                _, request = next(numbered(read_record(album, version, entries[0]), PullRequested))
        except (DamagedStream, IndexError, StopIteration) as error:
            log.error("a pull's request can't be read", order=pull.order, cause=repr(error))
            return None
        try:
            shop = await loading(partial(self._sources.content, request.shop, Shop))
        except RunebusError as error:
            log.error("a pull's odds can't be read", order=pull.order, cause=str(error))
            return None
        return request.shop, shop.banners[request.banner].tiers


def _odds(player: str, time: Time, pull: PullDelivered, shop: str, tiers: tuple[Tier, ...]) -> Iterator[Row]:
    """Pity changes the chances from card to card, so what to expect is their sum along this very pull."""
    rates, names = Rates(tiers), [tier.name for tier in tiers]
    counts, chances = rates.counts_of(pull.pity_before), []
    for drawn in pull.cards:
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
            cards=len(pull.cards),
            hits=sum(drawn.rarity == odds.name for drawn in pull.cards),
            base_rate=odds.base_rate,
            long_run_rate=odds.long_run_rate,
            expected=sum(each[number] for each in chances),
            variance=sum(each[number] * (1 - each[number]) for each in chances),
        )
