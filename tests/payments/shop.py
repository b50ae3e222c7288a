"""A product that holds every sort of thing, and reports of one transaction."""

from dataclasses import replace
from pathlib import Path

from runebus.features.payments.service import SERVICE
from runebus_contracts import payments
from runebus_contracts.bundles import Bundle
from runebus_contracts.payments import payment_stream
from runebus_domain.kernel import ContentFolder
from runebus_domain.payments import Products

ANN, BOB, SERVER = "player.0.ann", "player.0.bob", "operator.shop"
STREAM = payment_stream("store", "t-1")
KIT = Bundle({"runes": 1_000}, {"golden_rune": 4, "plate_ember": 1}, {"standard": 2})
CONTENT = ContentFolder(Products, Path(__file__).parent / "content")
WITH_KIT = replace(SERVICE, content={"payments": CONTENT}, adapt=None)


def paid(player=ANN, product="kit", **more):
    return payments.ReportPayment(
        "store", "t-1", player, product, **{"amount": 500, "currency": "usd"} | more
    )


def refund(*amounts, **more):
    return payments.RefundPayment("store", "t-1", *amounts, **more)


def dispute(status, id="d-1"):
    return payments.ReportDispute("store", "t-1", id, status)
