"""The shop's part in the simulator."""

from runebus.testing import Scene, Scenes, Script
from runebus_contracts import gacha, ledger
from runebus_contracts.messages import Command
from runebus_contracts.players import stream_of
from runebus_domain.gacha import NAME
from runebus_domain.gacha.shop.content import Shop


def _visit_the_shop(scene: Scene) -> Script:
    player, choice = scene.random.choice(scene.players), scene.random.choice
    album, wallet = stream_of(player, gacha.KIND), stream_of(player, ledger.KIND)
    shop = scene.content(NAME, Shop)
    yield scene.send(album, gacha.TakeStarterPack(), actor=player)
    if scene.happens(0.3):
        # This leaves the wallet too poor for an order, or nearly.
        debit = ledger.CorrectRunes("debit", scene.random.randint(8_500, 10_000), "a test", partial=True)
        yield scene.send(wallet, debit, actor=scene.operator)
        if scene.happens(0.3):
            yield scene.send(wallet, ledger.ClaimDaily(), actor=player)
    for _ in range(scene.random.randint(2, 4)):
        owned = scene.state(album)
        needed = {entry.card for deck in owned.decks.values() for entry in deck}
        cards = sorted(owned.cards) or [0]
        spare = [card for card in cards if card not in needed]
        pull = gacha.Pull(choice(list(shop.on_sale(scene.now))), "luck")
        orders: list[Command] = [
            pull,
            pull,
            gacha.SellCards(choice(spare)) if spare else pull,
            gacha.SellCards(choice(spare or cards)),
            gacha.BuyMaterials(choice(sorted(shop.settings.materials)), 2),
            gacha.UpgradeCard(choice(cards)),
            gacha.UpgradeCard(choice(cards)),
            gacha.RotateSeed(),
        ]
        yield scene.send(album, choice(orders), actor=player)
        yield scene.wait(0, 0.1)


SCENES = Scenes({_visit_the_shop: 8}, open_figures=["orders_open"])
