"""The inventory's content: `items.toml`, `slots.toml` and `offers.toml`, each with a table for each id.

Any file in the folders `items/`, `slots/` and `offers/` adds to them.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from msgspec import Meta, Struct

from runebus_contracts import bundles
from runebus_contracts.bundles import MAX_COUNT, Bundle
from runebus_contracts.ids import Token
from runebus_contracts.inventory import SERVICE, Description, Item, Name
from runebus_contracts.ledger import MAX_AMOUNT, Price
from runebus_contracts.match_items import MAX_SLOTS
from runebus_domain.kernel import ContentError, ContentFolder, Sources, convert, read_time

MAX_ITEMS = 5_000
MAX_OFFERS = 200
# Times the most that one sale may hold, this is still an amount that a wallet takes.
MAX_SELL_PRICE = MAX_AMOUNT // MAX_COUNT


class Slot(Struct, frozen=True, forbid_unknown_fields=True):
    name: Name


class Offer(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """It is on sale from `opens` until just before `closes`, in ms since 1970. `limit` is for each player."""

    name: Name
    price: Price
    bundle: Bundle
    description: Description = ""
    opens: int | None = None
    closes: int | None = None
    limit: Annotated[int, Meta(ge=1, le=MAX_COUNT)] | None = None

    def is_open(self, at: int) -> bool:
        return (self.opens is None or self.opens <= at) and (self.closes is None or at < self.closes)


class Catalogue(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`origins` has the file of each entry that came from a folder, under a key such as `offers.winter`."""

    items: dict[str, Item] = {}
    slots: dict[str, Slot] = {}
    offers: dict[str, Offer] = {}
    origins: dict[str, str] = {}

    def file_of(self, table: str, id: str) -> str:
        return self.origins.get(f"{table}.{id}", f"{table}.toml")


_TABLES: dict[str, tuple[Any, int]] = {
    "items": (dict[Token, Item], MAX_ITEMS),
    "slots": (dict[Token, Slot], MAX_SLOTS),
    "offers": (dict[Token, Offer], MAX_OFFERS),
}


def _assemble(files: Mapping[str, Any]) -> Catalogue:
    tables: dict[str, dict[str, Any]] = {name: {} for name in _TABLES}
    file_of: dict[tuple[str, str], str] = {}
    for file, data in sorted(files.items(), key=lambda each: ("/" in each[0], each[0])):
        if (name := PurePosixPath(file).with_suffix("").parts[0]) not in _TABLES:
            raise ContentError(file, f"no content has this name; expected {', '.join(_TABLES)}")
        shape, most = _TABLES[name]
        for id, entry in convert(_with_times(data, file) if name == "offers" else data, shape, file).items():
            if id in tables[name]:
                raise ContentError(file, f"{id}: {file_of[name, id]} has this id already")
            tables[name][id], file_of[name, id] = entry, file
        if len(tables[name]) > most:
            raise ContentError(file, f"there may be at most {most:,} {name}, not {len(tables[name]):,}")
    origins = {f"{name}.{id}": file for (name, id), file in file_of.items() if "/" in file}
    catalogue = Catalogue(tables["items"], tables["slots"], tables["offers"], origins)
    for name, faults in (("items", _item_faults), ("offers", _offer_faults)):
        for cause in faults(catalogue):
            raise ContentError(file_of[name, cause.partition(".")[0]], cause)
    return catalogue


def _with_times(offers: Any, file: str) -> Any:
    def with_times(id: str, offer: dict[str, Any]) -> dict[str, Any]:
        times = (key for key in ("opens", "closes") if offer.get(key) is not None)
        return offer | {key: read_time(offer[key], file, f"{id}.{key}") for key in times}

    if not isinstance(offers, dict):
        return offers
    return {id: with_times(id, each) if isinstance(each, dict) else each for id, each in offers.items()}


def _item_faults(catalogue: Catalogue) -> Iterator[str]:
    for id, item in catalogue.items.items():
        if item.slot is not None and item.slot not in catalogue.slots:
            known = ", ".join(catalogue.slots) or "none"
            yield f"{id}.slot: no slot has the id {item.slot!r}; there are {known}"
        if item.slot is not None and not item.unique:
            yield f"{id}.slot: only a unique item can be equipped; add `unique = true`"
        for currency, amount in item.sell_price.items():
            if amount > MAX_SELL_PRICE:
                yield f"{id}.sell_price.{currency}: expected at most {MAX_SELL_PRICE:,}, not {amount:,}"


def _offer_faults(catalogue: Catalogue) -> Iterator[str]:
    for id, offer in catalogue.offers.items():
        if not offer.price and offer.limit is None:
            yield f"{id}.price: an offer that is free needs a `limit`"
        if not offer.bundle:
            yield f"{id}.bundle: it is empty; expected currencies, items or packs"
        if offer.opens is not None and offer.closes is not None and offer.closes <= offer.opens:
            yield f"{id}.closes: expected a time after `opens`"
        for item, count in offer.bundle.items.items():
            if item not in catalogue.items:
                yield f"{id}.bundle.items.{item}: no item has this id; add it to items.toml"
            elif catalogue.items[item].unique and count > 1:
                yield f"{id}.bundle.items.{item}: the item is unique, so expected 1, not {count:,}"
        if offer.limit is None and _pays_for_itself(offer, catalogue):
            yield f"{id}.price: the bundle can be sold for more than this, again and again; add a `limit`"


def _pays_for_itself(offer: Offer, catalogue: Catalogue) -> bool:
    """Whether buying it and selling its items leaves a player richer in some currency, and poorer in none."""
    gain = {currency: -amount for currency, amount in offer.price.items()}
    proceeds = [(offer.bundle.currencies, 1)]
    for id, count in offer.bundle.items.items():
        if (item := catalogue.items.get(id)) is None or item.unique:
            return False  # It is sold only once.
        proceeds.append((item.sell_price, count))
    for amounts, count in proceeds:
        for currency, amount in amounts.items():
            gain[currency] = gain.get(currency, 0) + amount * count
    return any(gain.values()) and min(gain.values()) >= 0


def content_fault(content: Mapping[str, Any]) -> str | None:
    """The first currency or banner that the catalogue names and the other services' content lacks."""
    catalogue: Catalogue = content[SERVICE]
    currencies = bundles.names_in(content).currencies
    prices = [
        (catalogue.file_of("items", id), f"{id}.sell_price", item.sell_price)
        for id, item in catalogue.items.items()
    ]
    prices += [
        (catalogue.file_of("offers", id), f"{id}.price", offer.price)
        for id, offer in catalogue.offers.items()
    ]
    for file, key, price in prices:
        for currency in price:
            if currency not in currencies:
                return f"{file}: {key}.{currency}: no currency has this id; there are {', '.join(currencies)}"
    faults = (
        bundles.fault(offer.bundle, content, catalogue.file_of("offers", id), f"{id}.bundle")
        for id, offer in catalogue.offers.items()
    )
    return next(filter(None, faults), None)


def current_catalogue(sources: Sources) -> Catalogue:
    return sources.content(sources.current_content(SERVICE), Catalogue)


CONTENT = ContentFolder(Catalogue, Path(__file__).parent / "content", _assemble)
