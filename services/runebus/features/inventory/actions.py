"""What operators do to inventories, in the console and on the command line."""

from typing import Annotated, Any

from msgspec import Meta

from runebus.client import Refused
from runebus.extension import Record, RunebusError, SendCommand, events_in
from runebus.extension.actions import Action, ActionContext, Done, Fields, Plan
from runebus.features.inventory.orders import delivered_order, latest_orders, place_of
from runebus_contracts import bundles
from runebus_contracts import inventory as messages
from runebus_contracts.bundles import Bundle, Count, in_words, names_in_force
from runebus_contracts.errors import Code
from runebus_contracts.messages import Command
from runebus_contracts.players import owner_of, stream_of
from runebus_domain.inventory import INVENTORY

ORDERS_OFFERED = 50


class SomeItems(Fields, frozen=True):
    item: Annotated[str, Meta(max_length=64)]
    count: Annotated[Count, Meta(title="How many")] = 1


class WholeBundle(Fields, frozen=True):
    bundle: Bundle


class OneOrder(Fields, frozen=True):
    order: Annotated[str, Meta(max_length=200)]


async def _send(context: ActionContext, send: SendCommand) -> Record:
    assert isinstance(send.command, Command)
    return await context.send(send.stream, send.command, actor=send.actor, id=send.id)


def _done(text: str, record: Record) -> Done:
    return Done(text, {"version": record.version, "events": record.events})


def _bundle_of(fields: SomeItems | WholeBundle) -> Bundle:
    return fields.bundle if isinstance(fields, WholeBundle) else Bundle(items={fields.item: fields.count})


async def _plan_grant(context: ActionContext, fields: SomeItems | WholeBundle) -> Plan:
    bundle, names = _bundle_of(fields), await names_in_force(context.store)
    if cause := bundles.why_not_given(bundle, names):
        raise RunebusError(cause)
    counts = {"items": sum(bundle.items.values()), "packs": sum(bundle.packs.values())}
    gives = bundle.currencies | {what: count for what, count in counts.items() if count}
    return Plan(f"{context.subject} will get {in_words(bundle, names)}.", gives=gives)


async def _grant(context: ActionContext, fields: SomeItems | WholeBundle) -> Done:
    bundle, player = _bundle_of(fields), context.subject
    giving = bundles.give(player, bundle, context.cause, "grant", by=context.by, reason=context.reason)
    record = await _send(context, giving)
    return _done(f"{player} got {in_words(bundle, await names_in_force(context.store))}.", record)


async def _every_item(context: ActionContext) -> dict[str, str]:
    return (await names_in_force(context.store)).items


async def _held(context: ActionContext) -> dict[str, int]:
    return dict((await context.store.load(INVENTORY, stream_of(context.subject, messages.KIND))).state.items)


async def _held_items(context: ActionContext) -> dict[str, str]:
    names = await names_in_force(context.store)
    return {id: in_words(Bundle(items={id: count}), names) for id, count in (await _held(context)).items()}


async def _has_items(context: ActionContext) -> bool:
    return bool(await _held(context))


async def _plan_revoke(context: ActionContext, fields: SomeItems) -> str:
    held, names = (await _held(context)).get(fields.item, 0), await names_in_force(context.store)
    if held < fields.count:
        name = names.items.get(fields.item, fields.item)
        raise RunebusError(f"{context.subject} has {held:,} of {name}, and not {fields.count:,}")
    lost = in_words(_bundle_of(fields), names)
    return f"{context.subject} will lose {lost}, and keep {held - fields.count:,}."


async def _revoke(context: ActionContext, fields: SomeItems) -> Done:
    command = messages.RevokeItems(fields.item, context.reason, fields.count)
    record = await context.send(stream_of(context.subject, messages.KIND), command)
    lost = in_words(_bundle_of(fields), await names_in_force(context.store))
    return _done(f"{context.subject} lost {lost}.", record)


async def _refundable(context: ActionContext) -> dict[str, str]:
    orders = await latest_orders(context.store, stream_of(context.subject, messages.KIND), ORDERS_OFFERED)
    names = await names_in_force(context.store)
    return {
        each.order: f"{in_words(each.bundle, names)}, for {in_words(Bundle(each.price), names)}"
        for each in orders
        if each.status == "delivered"
    }


async def _has_refundable(context: ActionContext) -> bool:
    return bool(await _refundable(context))


async def _own_order(context: ActionContext, fields: OneOrder, *, is_new: bool) -> messages.OfferOrdered:
    order = await delivered_order(context.store, fields.order, unrefunded=is_new)
    if owner_of(place_of(order.order)[0]) != context.subject:
        raise RunebusError(f"the order {order.order} isn't {context.subject}'s")
    return order


async def _plan_refund(context: ActionContext, fields: OneOrder) -> Plan:
    order, names = await _own_order(context, fields, is_new=True), await names_in_force(context.store)
    price, bundle = in_words(Bundle(order.price), names), in_words(order.bundle, names)
    return Plan(
        f"{context.subject} will get {price} back, and lose what is left of {bundle}.", gives=order.price
    )


async def _refund(context: ActionContext, fields: OneOrder) -> Done:
    order, names = await _own_order(context, fields, is_new=False), await names_in_force(context.store)
    try:
        record = await _send(context, messages.refund(order, context.by, context.reason))
    except Refused as refused:
        if refused.refusal.code != Code.ID_REUSED:
            raise
        raise RunebusError(f"the order {order.order} has been refunded or taken back already") from None
    price, bundle = in_words(Bundle(order.price), names), in_words(order.bundle, names)
    text = f"{context.subject} got {price} back, and lost what was left of {bundle}."
    for taken in events_in(record, messages.BundleTakenBack):
        text += f" They no longer had {in_words(Bundle(items=taken.shortfall), names)}." * bool(
            taken.shortfall
        )
    return _done(text, record)


async def _never(context: ActionContext) -> bool:
    return False


GRANT_ITEMS = Action(
    "grant_items",
    "Grant items",
    about="player",
    fields=SomeItems,
    preview=_plan_grant,
    perform=_grant,
    choices={"item": _every_item},
    support=True,
)
# For the command line and scripts. A dialog would ask for the bundle as JSON.
GRANT_BUNDLE = Action(
    "grant_bundle",
    "Grant a bundle",
    about="player",
    fields=WholeBundle,
    preview=_plan_grant,
    perform=_grant,
    offered=_never,
)
REVOKE_ITEMS = Action(
    "revoke_items",
    "Revoke items",
    about="player",
    fields=SomeItems,
    preview=_plan_revoke,
    perform=_revoke,
    choices={"item": _held_items},
    offered=_has_items,
    support=True,
)
REFUND_ORDER = Action(
    "refund_order",
    "Refund an order",
    about="player",
    fields=OneOrder,
    preview=_plan_refund,
    perform=_refund,
    choices={"order": _refundable},
    offered=_has_refundable,
    support=True,
    irreversible=True,
)
ACTIONS: list[Action[Any]] = [GRANT_ITEMS, GRANT_BUNDLE, REVOKE_ITEMS, REFUND_ORDER]
