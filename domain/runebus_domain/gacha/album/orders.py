"""Orders: the album asks, the wallet pays or declines, and then the album delivers or cancels.

Every check is made when the order is placed, so a delivery can't be refused.
"""

from runebus_contracts import gacha
from runebus_contracts.errors import Refusal
from runebus_contracts.gacha import GachaCode
from runebus_contracts.messages import Event
from runebus_domain.gacha.album import pulls
from runebus_domain.gacha.album.pulls import order_id
from runebus_domain.gacha.album.state import Album, Order
from runebus_domain.gacha.shop.stock import Stock
from runebus_domain.gacha.shop.stockroom import Stockroom
from runebus_domain.kernel import Card, Context


def pull(album: Album, command: gacha.Pull, stockroom: Stockroom, context: Context) -> list[Event] | Refusal:
    request = pulls.request(album, command, stockroom, context)
    if isinstance(request, Refusal):
        return request
    if command.unopened:
        return [request, *pulls.deliver(album, request, stockroom, context.sources)]
    return _place(album, request)


def buy_materials(
    album: Album, command: gacha.BuyMaterials, stock: Stock, context: Context
) -> list[Event] | Refusal:
    materials = stock.shop.settings.materials
    if command.material not in materials:
        cause = f"the shop sells no {command.material}; it has: {', '.join(materials)}"
        return Refusal(GachaCode.UNKNOWN_MATERIAL, cause)
    price = materials[command.material].price * command.amount
    return _place(album, gacha.MaterialsRequested(order_id(context), price, command.material, command.amount))


def upgrade(album: Album, card: Card, stock: Stock, context: Context) -> list[Event] | Refusal:
    owned, costs = album.owned(card.id), stock.shop.settings.upgrades.get(card.upgrade or "")
    if not costs:
        return Refusal(GachaCode.NOT_UPGRADABLE, f"{card.name} can't be upgraded")
    if not owned.copies:
        return Refusal(GachaCode.NOT_ENOUGH_COPIES, f"you have no {card.name}")
    if album.is_upgrading(card.id):
        return Refusal(GachaCode.UPGRADE_PENDING, f"{card.name} is being upgraded")
    if owned.level >= len(costs):
        return Refusal(GachaCode.MAX_LEVEL, f"{card.name} is at its highest level")
    cost, level = costs[owned.level], owned.level + 1
    for material, amount in cost.materials.items():
        if (held := album.materials.get(material, 0)) < amount:
            cause = f"level {level} needs {stock.materials(material, amount)}, and you have {held:,}"
            return Refusal(GachaCode.NOT_ENOUGH_MATERIALS, cause)
    if not cost.runes:
        return [gacha.CardUpgraded(None, card.id, level, cost.materials)]
    return _place(
        album, gacha.UpgradeRequested(order_id(context), cost.runes, card.id, level, cost.materials)
    )


def close(
    album: Album, command: gacha.DeliverOrder | gacha.CancelOrder, stockroom: Stockroom, context: Context
) -> list[Event] | Refusal:
    order = album.orders.get(command.order)
    if order is None:
        return Refusal(GachaCode.UNKNOWN_ORDER, f"{command.order} is not an open order")
    if isinstance(command, gacha.CancelOrder):
        return [gacha.OrderCancelled(order.order, command.code)]
    if isinstance(order, gacha.MaterialsRequested):
        return [gacha.MaterialsDelivered(order.order, order.material, order.amount)]
    if isinstance(order, gacha.UpgradeRequested):
        return [gacha.CardUpgraded(order.order, order.card, order.level, {}, order.game)]
    return pulls.deliver(album, order, stockroom, context.sources)


def _place(album: Album, order: Order) -> list[Event] | Refusal:
    if len(album.orders) >= gacha.MAX_OPEN_ORDERS:
        return Refusal(GachaCode.TOO_MANY_ORDERS, f"{gacha.MAX_OPEN_ORDERS} orders are waiting to be paid")
    return [order]
