"""The catalogue, for drawing bundles, and a player's orders."""

from litestar import get
from msgspec import Struct

from runebus.extension import Sources
from runebus.extension.http import DEFAULT_LIMIT, Before, GatewayRequest, Limit, PlayerInPath
from runebus.features.inventory.orders import Order, latest_orders
from runebus_contracts import bundles
from runebus_contracts.inventory import KIND, Item
from runebus_contracts.players import stream_of
from runebus_domain.inventory import current_catalogue


class BundleContents(Struct, frozen=True):
    """All that a bundle may hold, by id. `currencies` and `banners` have names."""

    items: dict[str, Item]
    currencies: dict[str, str]
    banners: dict[str, str]


@get("/v1/items", access="player")
async def read_items(request: GatewayRequest) -> BundleContents:
    """The catalogue of items, with the names of the currencies and banners that bundles may hold."""

    def contents(sources: Sources) -> BundleContents:
        names = bundles.current_names(sources, has_packs=request.store.has_content(bundles.BANNERS))
        return BundleContents(current_catalogue(sources).items, names.currencies, names.packs)

    return await request.with_content(contents)


@get("/v1/operator/players/{player:str}/orders", access="support")
async def read_orders(
    request: GatewayRequest, player: PlayerInPath, before: Before = None, limit: Limit = DEFAULT_LIMIT
) -> list[Order]:
    """A player's orders of offers, newest first. `before` is the version with which an order's id ends."""
    inventory = await request.read(stream_of(player, KIND))
    return await latest_orders(request.store, inventory.stream, limit, before)


ROUTES = [read_items, read_orders]
