"""What the shop reads of other services' content: the ledger's currencies and the inventory's items."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from runebus_contracts import inventory, ledger
from runebus_domain.kernel import Sources


class Goods(Struct, frozen=True):
    """`currencies` has each one's name. An old pack or receipt may name an id that neither has."""

    currencies: Mapping[str, str] = {}
    items: Mapping[str, inventory.Item] = {}

    def item(self, id: str) -> inventory.Item:
        return self.items.get(id) or inventory.Item(id)

    def currency(self, id: str) -> str:
        """Its name, as it stands after an amount."""
        return "runes" if id == ledger.RUNES else self.currencies.get(id, id)

    def amount(self, amount: int, currency: str) -> str:
        return f"{amount:,} {self.currency(currency)}"

    def counted(self, item: str, count: int) -> str:
        return self.item(item).name + ("" if count == 1 else f" \N{MULTIPLICATION SIGN}{count:,}")


def goods_in(content: Mapping[str, Any], has_items: bool) -> Goods:
    """From content by name, as `check_content` gets it."""
    items = content[inventory.SERVICE].items if has_items else {}
    return Goods(ledger.currency_names(content[ledger.SERVICE]), items)


def current_goods(sources: Sources, has_items: bool) -> Goods:
    currencies = sources.content(sources.current_content(ledger.SERVICE), ledger.Currencies)
    items = (
        sources.content(sources.current_content(inventory.SERVICE), inventory.Items).items
        if has_items
        else {}
    )
    return Goods(ledger.currency_names(currencies), items)
