"""Each fault is planted in a history that is otherwise sound, and must be found."""

import pytest
from msgspec.structs import replace

from runebus_contracts import gacha, ledger
from runebus_contracts import inventory as m
from runebus_contracts.bundles import Bundle
from runebus_domain.inventory import Deals, Holdings
from runebus_domain.kernel import Change
from tests.inventory.shop import ALBUM, EVE, INVENTORY, WALLET

ORDER, SALE = f"{INVENTORY}@1", f"{INVENTORY}@9"
BUNDLE = Bundle({"gems": 5}, {"potion": 3, "plate": 1}, {"standard": 2})
SOUND = {
    "ordered": (INVENTORY, m.OfferOrdered(ORDER, "chest", {"runes": 100}, BUNDLE)),
    "paid": (WALLET, ledger.RunesDebited(100, "shop", "offer", ORDER, 0)),
    "delivered": (INVENTORY, m.OfferDelivered(ORDER, "chest")),
    "given": (INVENTORY, m.BundleGiven(BUNDLE, ORDER, "offer", "shop")),
    "credited": (WALLET, ledger.CurrencyCredited(5, "shop", "offer", ORDER, 5, currency="gems")),
    "granted": (ALBUM, gacha.PacksGranted("standard", 2, ORDER, None)),
    "equipped": (INVENTORY, m.ItemEquipped("nameplate", "plate")),
    "consumed": (INVENTORY, m.ItemsConsumed("potion", 1, "heal", "c")),
    "sold": (INVENTORY, m.ItemsSold(SALE, "potion", 1, {"runes": 7})),
    "sale_paid": (WALLET, ledger.RunesCredited(7, "shop", "item_sale", SALE, 7)),
    "emptied": (INVENTORY, m.SlotEmptied("nameplate", "plate")),
    "refunded": (INVENTORY, m.OfferRefunded(ORDER, "chest", {"runes": 100}, EVE, "why")),
    "taken": (INVENTORY, m.BundleTakenBack(BUNDLE, ORDER, "refund", {"potion": 2}, "shop")),
    "repaid": (WALLET, ledger.RunesCredited(100, "shop", "refund", ORDER, 107)),
    "short": (WALLET, ledger.TakenBack({"gems": 3}, {"gems": 2}, "shop", "refund", ORDER)),
    "debited": (WALLET, ledger.CurrencyDebited(3, "shop", "refund", ORDER, 0, currency="gems")),
    "revoked": (ALBUM, gacha.PacksRevoked("standard", 1, 1, ORDER)),
}


def audit(steps, settled_before=2):
    checks = [Deals(), Holdings()]
    for version, (stream, event) in enumerate(steps, 1):
        for check in checks:
            if stream.partition(".")[0] in check.kinds:
                check.see(stream, Change(version, "service.inventory", 1, (event,)))
    return "\n".join(cause for check in checks for _, cause in check.differences(settled_before))


def without(*names):
    return [step for name, step in SOUND.items() if name not in names]


def twice(doubled):
    return [step for name, step in SOUND.items() for _ in range(1 + (name == doubled))]


def changed(name, **fields):
    stream, event = SOUND[name]
    return list((SOUND | {name: (stream, replace(event, **fields))}).values())


def test_a_sound_history_passes_and_so_does_work_that_is_under_way():
    assert audit(SOUND.values()) == ""
    assert audit([SOUND["ordered"], SOUND["paid"]], settled_before=1) == ""


@pytest.mark.parametrize(
    ("steps", "found"),
    [
        ([SOUND["ordered"]], "stuck: neither paid nor cancelled"),
        ([SOUND["ordered"], SOUND["paid"]], "stuck: paid, and not delivered"),
        ([SOUND["ordered"], SOUND["paid"], SOUND["delivered"]], "delivered, and gave no bundle"),
        (
            [SOUND["ordered"], SOUND["paid"], (INVENTORY, m.OfferCancelled(ORDER, "chest", "no"))],
            "0 runes should be debited, and 100 were",
        ),
        (without("paid"), "100 runes should be debited, and 0 were"),
        (twice("paid"), "100 runes should be debited, and 200 were"),
        (twice("delivered"), "the order ended, but it wasn't open"),
        (twice("given"), "it gave a bundle twice"),
        (changed("given", bundle=Bundle(items={"plate": 9})), "a bundle that the order didn't deliver"),
        (without("credited"), "5 gems should be credited, and 0 were"),
        (twice("granted"), "2 standard packs should be granted, and 4 were"),
        (without("sale_paid"), "7 runes should be credited, and 0 were"),
        (twice("refunded"), "no order was delivered at that price"),
        (changed("refunded", price={"runes": 101}), "no order was delivered at that price"),
        (without("repaid"), "100 runes should be credited, and 0 were"),
        (twice("taken"), "taken back twice"),
        (changed("taken", cause="other"), "taken back that it hadn't given"),
        (without("short"), "5 gems should be debited, and 3 were"),
        (without("revoked"), "2 standard packs should be taken back, and 0 were"),
        (changed("consumed", count=4), "it loses more of potion than it has"),
        (changed("taken", shortfall={"potion": 3}), "a shortfall of potion, but has some"),
        (without("emptied"), "plate is equipped, and isn't owned"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_planted_fault_is_found(steps, found):
    assert found in audit(steps)
