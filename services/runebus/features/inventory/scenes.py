"""The inventory's part in the simulator."""

from runebus.extension import SendCommand
from runebus.testing import Scene, Scenes, Script
from runebus_contracts import bundles, gacha, ledger
from runebus_contracts import inventory as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.envelope import Envelope
from runebus_contracts.messages import Command
from runebus_contracts.players import stream_of
from runebus_domain.inventory import Catalogue
from runebus_domain.kernel import events_in


def _send(scene: Scene, send: SendCommand) -> Envelope:
    return scene.send(send.stream, send.command, actor=send.actor or scene.operator, id=send.id)


def _shop_in_a_hurry(scene: Scene) -> Script:
    """The same player asks for offers from several places at once, and may be unable to pay."""
    player = scene.random.choice(scene.players)
    offers = sorted(scene.content(messages.SERVICE, Catalogue).offers) or ["none"]
    if scene.happens(0.3):
        debit = ledger.CorrectRunes("debit", scene.random.randint(5_000, 10_000), "a test", partial=True)
        yield scene.send(stream_of(player, ledger.KIND), debit, actor=scene.operator)
    elif scene.happens(0.5):
        yield scene.send(
            stream_of(player, ledger.KIND), ledger.GrantRunes(9_000, "a test"), actor=scene.operator
        )
    offer = scene.random.choice(offers)
    for each in (offer, offer, scene.random.choice(offers))[: scene.random.randint(1, 3)]:
        scene.start(_buy(scene, player, each), scene.wait(0, 0.05))


def _buy(scene: Scene, player: str, offer: str) -> Script:
    stream = stream_of(player, messages.KIND)
    record = yield scene.send(stream, messages.BuyOffer(offer), actor=player)
    # The answer to a retry has no events.
    if (order := next(events_in(record, messages.OfferOrdered), None)) is None or not order.bundle.items:
        return
    yield from scene.until(lambda: order.order not in scene.state(stream).orders)
    equipped = yield scene.send(stream, messages.EquipItem(min(order.bundle.items)), actor=player)
    # With only the order's end in between, nothing else can have given the item, so it was delivered.
    if equipped.ok and equipped.version == record.version + 2 and scene.happens(0.6):
        for _ in range(2):
            yield _send(scene, messages.refund(order, scene.operator, "a test"))


def _give_and_take(scene: Scene) -> Script:
    player, random = scene.random.choice(scene.players), scene.random
    stream, catalogue = stream_of(player, messages.KIND), scene.content(messages.SERVICE, Catalogue)
    is_unique = scene.happens(0.5)
    item = random.choice(
        [*(id for id, each in catalogue.items.items() if each.unique == is_unique), "retired"]
    )
    banners = sorted({banner for offer in catalogue.offers.values() for banner in offer.bundle.packs})
    packs = {random.choice(banners): 2} if banners and gacha.KIND in scene.kinds else {}
    currencies = list(ledger.currency_names(scene.content(ledger.SERVICE, ledger.Currencies)))
    amounts = {currency: random.randint(1, 500) for currency in random.choices(currencies, k=2)}
    bundle = Bundle(amounts, {item: random.randint(1, 3)}, packs)
    cause = f"scene:{random.getrandbits(48):x}"
    for _ in range(2):
        yield _send(scene, bundles.give(player, bundle, cause, "gift"))
    slot = catalogue.items[item].slot if item in catalogue.items else None
    uses: list[tuple[Command, str]] = [
        (messages.EquipItem(item), player),
        (messages.EquipItem(item), player),
        (messages.EmptySlot(slot or "none"), player),
        (messages.SellItems(item), player),
        (messages.ConsumeItems(item, 2, "test", cause), scene.operator),
        (messages.RevokeItems(item, "a test"), scene.operator),
    ]
    for command, actor in random.sample(uses, 2):
        yield scene.send(stream, command, actor=actor)
    if scene.happens(0.5):
        if scene.happens(0.5):
            debit = ledger.CorrectRunes("debit", 20_000, "a test", partial=True)
            yield scene.send(stream_of(player, ledger.KIND), debit, actor=scene.operator)
        for _ in range(2):
            yield _send(scene, bundles.take_back(player, bundle, cause))


SCENES = Scenes({_shop_in_a_hurry: 3, _give_and_take: 2}, open_figures=["offers_unpaid"])
