from typing import Annotated

from cyclopts import App, Parameter, validators

from runebus.extension import RunebusError
from runebus.extension.cli import (
    DEFAULT_STORE,
    By,
    CliContext,
    Json,
    Once,
    Player,
    StoreFlags,
    Why,
    moment,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.inventory.actions import REFUND_ORDER, OneOrder
from runebus.features.inventory.commands.waiting import say_done, until_settled
from runebus.features.inventory.commands.words import SERVICES, names_of, price_text, view_of
from runebus.features.inventory.orders import find_order, latest_orders, place_of
from runebus_contracts import inventory as messages
from runebus_contracts.bundles import in_words
from runebus_contracts.messages import Event
from runebus_contracts.players import owner_of, stream_of
from runebus_domain.inventory import current_catalogue

GROUP = "Economy"

offers = App(help="List the offers, buy one for a player, and refund an order.")


@offers.command(name="list")
def list_offers(
    player: Player | None = None, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Every offer with its window, or those that are on sale to one player."""

    async def work(context: CliContext) -> None:
        names = await names_of(context)
        rows: list[tuple[str, ...]]
        if player is None:
            every = (await context.store.with_content(current_catalogue)).offers
            if json:
                return say_json({"offers": every})
            headings = ("Opens", "Closes", "Limit")
            rows = [
                (
                    id,
                    price_text(o.price, names),
                    in_words(o.bundle, names),
                    _when(o.opens),
                    _when(o.closes),
                    _most(o.limit),
                )
                for id, o in every.items()
            ]
        else:
            on_sale = (await view_of(context, await context.find_player(player))).offers
            if json:
                return say_json({"offers": on_sale})
            headings = ("Closes", "Left", "")
            rows = [
                (
                    o.offer,
                    price_text(o.price, names),
                    in_words(o.bundle, names),
                    _when(o.closes),
                    _most(o.left),
                    o.why_not.message if o.why_not else "",
                )
                for o in on_sale
            ]
        return (
            say_table(("Offer", "Price", "Bundle", *headings), rows) if rows else say("There are no offers.")
        )

    run(store, work, services=SERVICES)


@offers.command
def buy(
    player: Player, offer: str, /, *, id: Once = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Buy an offer as the player, and wait until it is delivered.

    Parameters
    ----------
    offer
        Its id, as `runebus offers list` gives it.
    """

    async def work(context: CliContext) -> None:
        actor, names = await context.find_player(player), await names_of(context)

        async def ended() -> tuple[messages.OfferOrdered, Event] | None:
            order, end = await find_order(context.store, record.cause())
            return None if end is None else (order, end)

        async with until_settled(context, actor):
            record = await context.send_to_player(actor, messages.KIND, messages.BuyOffer(offer), id=id)
            order, end = await context.wait_for(ended, f"the order {record.cause()} is placed")
        price = price_text(order.price, names)
        if isinstance(end, messages.OfferCancelled):
            raise RunebusError(f"the order {order.order} was cancelled: the player can't pay {price}")
        if json:
            say_json(
                {"order": order.order, "retry": record.retry, "price": order.price, "bundle": order.bundle}
            )
        elif record.retry:
            say(f"Nothing changed: this was the order {order.order}.")
        else:
            say(f"Bought {in_words(order.bundle, names)} for {price}. The order is {order.order}.")

    run(store, work)


@offers.command
def orders(
    player: Player,
    /,
    *,
    limit: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=100_000))] = 50,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """A player's latest orders, newest first.

    Parameters
    ----------
    limit
        How many orders.
    """

    async def work(context: CliContext) -> None:
        stream, names = stream_of(await context.find_player(player), messages.KIND), await names_of(context)
        found = await latest_orders(context.store, stream, limit)
        if json:
            return say_json({"orders": found})
        rows = [
            (each.order, moment(each.at), each.offer, price_text(each.price, names), each.status)
            for each in found
        ]
        return (
            say_table(("Order", "When", "Offer", "Price", "Status"), rows) if rows else say("No orders yet.")
        )

    run(store, work, services=SERVICES)


@offers.command
def refund(
    order: str,
    /,
    *,
    why: Why,
    by: By = None,
    id: Once = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Give back an order's whole price, and take back what is left of its bundle. It happens once.

    Parameters
    ----------
    order
        Its id, such as inventory.0.x7@12. `runebus offers orders` lists a player's.
    """

    async def work(context: CliContext) -> None:
        async with until_settled(context, player := owner_of(place_of(order)[0])):
            done = await context.act(REFUND_ORDER, player, OneOrder(order), by=by, why=why, id=id)
        say_done(done, json)

    run(store, work)


def _when(at: int | None) -> str:
    return "" if at is None else moment(at)


def _most(count: int | None) -> str:
    return "" if count is None else f"{count:,}"
