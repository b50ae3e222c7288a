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
    game = choice([None, *shop.games[1:]])
    yield scene.send(album, gacha.TakeStarterPack(game) if shop.games else gacha.OpenAlbum(), actor=player)
    if scene.happens(0.3):
        # This leaves the wallet too poor for an order, or nearly.
        debit = ledger.CorrectRunes("debit", scene.random.randint(8_500, 10_000), "a test", partial=True)
        yield scene.send(wallet, debit, actor=scene.operator)
        if scene.happens(0.3):
            yield scene.send(wallet, ledger.ClaimDaily(), actor=player)
    for _ in range(scene.random.randint(2, 4)):
        owned = scene.state(album).of(game)
        needed = {entry.card for deck in owned.decks.values() for entry in deck}
        cards = sorted(owned.cards) or [0]
        spare = [card for card in cards if card not in needed]
        pull = gacha.Pull(choice(list(shop.on_sale(scene.now))), "luck")
        materials = sorted(shop.settings.materials)
        orders: list[Command] = [
            pull,
            pull,
            gacha.SellCards(choice(spare), game=game) if spare else pull,
            gacha.SellCards(choice(spare or cards), game=game),
            gacha.BuyMaterials(choice(materials), 2) if materials else pull,
            gacha.UpgradeCard(choice(cards), game),
            gacha.UpgradeCard(choice(cards), game),
            gacha.RotateSeed(),
        ]
        yield scene.send(album, choice(orders), actor=player)
        yield scene.wait(0, 0.1)


def _open_given_packs(scene: Scene) -> Script:
    """Packs of any banner, or of one that doesn't exist, are opened while they are being taken back."""
    player = scene.random.choice(scene.players)
    album, cause = stream_of(player, gacha.KIND), f"scene:{scene.random.getrandbits(64):x}"
    banners = scene.content(NAME, Shop).banners
    with_items = [name for name, each in banners.items() if each.items]
    banner = scene.random.choice([*banners, *with_items, "withdrawn"])
    packs = scene.random.randint(1, 3)

    def take_back() -> Script:
        yield scene.wait(0, 0.2)
        yield scene.send(album, gacha.RevokePacks(banner, packs, cause), actor=scene.operator)

    yield scene.send(album, gacha.GrantPacks(banner, packs, cause), actor=scene.operator)
    if scene.happens(0.4):
        scene.start(take_back())
    for _ in range(scene.random.randint(1, 3)):
        pull = gacha.Pull(banner, "luck", scene.random.randint(1, 2), unopened=True)
        yield scene.send(album, pull, actor=player)
        yield scene.wait(0, 0.1)


SCENES = Scenes({_visit_the_shop: 8, _open_given_packs: 2}, open_figures=["orders_open", "drawn_items_owed"])
