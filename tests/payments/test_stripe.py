"""Stripe's events, signed here by Stripe's own library. Nothing calls Stripe."""

import asyncio
import json
import runpy
import sys
import time

import pytest
import stripe

from runebus.errors import RunebusError
from runebus.features.payments import stripe_webhooks
from runebus.features.payments.reading import read_payment
from runebus.features.payments.stripe_webhooks import SECRET_VARIABLE
from runebus_contracts.payments import payment_stream
from tests.payments.books import runes_bought, settled
from tests.support.gateway import code

SECRET = "whsec_for_these_tests"
CUSTOMER = {"email": "ann@mail.example", "name": "Ann Private"}


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv(SECRET_VARIABLE, f"whsec_older, {SECRET}\n")


def event(type, thing, **more):
    three_days_ago = int(time.time()) - 3 * 86_400
    heading = {"id": "evt_1", "object": "event", "type": type, "livemode": True, "created": three_days_ago}
    return heading | {"data": {"object": thing}} | more


def session(intent, player, stage="completed", status="paid", **more):
    thing = {"id": "cs_1", "object": "checkout.session", "mode": "payment", "payment_status": status}
    thing |= {"payment_intent": intent, "client_reference_id": player, "customer_details": CUSTOMER}
    thing |= {"amount_total": 500, "currency": "usd", "metadata": {"runebus_product": "runes_small"}}
    return event(f"checkout.session.{stage}", thing | more)


def refunded(intent, amount):
    thing = {"id": "ch_1", "object": "charge", "payment_intent": intent, "billing_details": CUSTOMER}
    amounts = {"amount": 500, "amount_captured": 500, "amount_refunded": amount, "refunded": amount == 500}
    return event("charge.refunded", thing | amounts)


def disputed(intent, stage, status):
    thing = {"id": "du_1", "object": "dispute", "payment_intent": intent, "status": status, "amount": 500}
    return event(f"charge.dispute.{stage}", thing)


def post(http, sent, secret=SECRET, age=0, body=None):
    text = json.dumps(sent, indent=2, ensure_ascii=False)
    signature = stripe.WebhookSignature.generate_signature_header(text, secret, int(time.time()) - age)
    return http.post("/v1/payments/stripe", content=body or text, headers={"stripe-signature": signature})


async def test_events_that_come_late_twice_and_in_either_order_end_the_same(gateway, http, redis):
    def waiting(intent, player):
        return session(intent, player, status="unpaid")

    opened = lambda intent: disputed(intent, "created", "needs_response")  # noqa: E731
    stories = [
        (lambda i, p: [session(i, p)], "delivered", 10_000),
        (lambda i, p: [waiting(i, p)], "pending", 0),
        (lambda i, p: [waiting(i, p), session(i, p, "async_payment_succeeded")], "delivered", 10_000),
        (lambda i, p: [waiting(i, p), session(i, p, "async_payment_failed", "unpaid")], "failed", 0),
        (lambda i, p: [session(i, p), refunded(i, 100), refunded(i, 150)], "partly_refunded", 7_000),
        (lambda i, p: [session(i, p), refunded(i, 100), refunded(i, 500)], "refunded", 0),
        (lambda i, p: [session(i, p), opened(i)], "disputed", 10_000),
        (lambda i, p: [session(i, p), opened(i), disputed(i, "closed", "won")], "delivered", 10_000),
        (
            lambda i, p: [session(i, p), opened(i), disputed(i, "closed", "warning_closed")],
            "delivered",
            10_000,
        ),
        (lambda i, p: [session(i, p), opened(i), disputed(i, "closed", "lost")], "charged_back", 0),
    ]

    async def tell(intent, story, step):
        player = (await gateway.logins.directory.create()).actor
        for sent in story(intent, player)[::step] * 2:
            assert (await post(http, sent)).status_code == 204
        return intent, player

    cases = [(f"pi_{n}_{step}", each[0], step) for n, each in enumerate(stories) for step in (1, -1)]
    told = await asyncio.gather(*(tell(*case) for case in cases))
    await settled(gateway)
    found = [
        (
            (await read_payment(gateway.store, payment_stream("stripe", intent))).status,
            sum(await runes_bought(gateway, player)),
        )
        for intent, player in told
    ]
    assert found == [each[1:] for each in stories for _ in "12"]
    assert "mail.example" not in repr(await redis.xrange("rb:{payment.0}:log"))


async def test_only_a_fresh_signature_with_the_secret_is_believed(http, ann, redis, monkeypatch):
    sent = session("pi_1", ann.account.actor)
    answers = [
        await post(http, sent, "whsec_other"),
        await post(http, sent, age=600),
        await post(http, sent, body=json.dumps(sent)),
        await post(http, sent, body=b"\xff"),
        await http.post("/v1/payments/stripe", json=sent),
        await http.post("/v1/payments/stripe", json=sent, headers={"stripe-signature": b"t=1,v1=\xe9"}),
    ]
    assert {(answer.status_code, code(answer)) for answer in answers} == {(400, "bad_signature")}
    assert code(await post(http, sent | {"padding": "x" * 300_000})) == "too_large"
    for unset in ("", " "):
        monkeypatch.setenv(SECRET_VARIABLE, unset)
        assert (await post(http, sent, unset)).status_code == 404
    assert not await redis.exists("rb:{payment.0}:log")


async def test_other_sales_are_ignored_and_a_mistaken_one_is_left_for_stripe_to_send_again(
    gateway, http, ann, key, redis
):
    player = ann.account.actor
    for sent in (
        session("pi_1", player, metadata={"shirt": "größe L"}),
        session(None, player, mode="subscription"),
        session("pi_1", player) | {"account": "acct_1"},
        refunded(None, 500),
        event("customer.created", {"description": "x" * 100_000}),
    ):
        assert (await post(http, sent)).status_code == 204
    assert not await redis.exists("rb:{payment.0}:log")
    stray = session("pi_2", "player.0.nobody")
    for sent, cause in (
        (stray, "pi_2: there is no player player.0.nobody"),
        (session("pi_2", None), "pi_2: player: expected"),
        (session("pi_2", player, metadata={"runebus_product": "gone"}), "no product has the id gone"),
        (
            session("pi_2", player, metadata={"runebus_product": "runes_small", "runebus_quantity": "x"}),
            "quantity",
        ),
        ({"object": "v2.core.event"}, "snapshot events"),
    ):
        answer = await post(http, sent)
        assert (answer.status_code, cause in answer.json()["error"]["message"]) == (400, True), answer.text
    mended = {"provider": "stripe", "transaction": "pi_2", "player": player, "product": "runes_small"}
    assert code(await http.post("/v1/operator/payments", json=mended, headers=key)) == "ok"
    assert (await post(http, stray)).status_code == 204

    metadata = {"runebus_product": " runes_small", "runebus_quantity": "3"}
    free = session(
        None, player.replace(".", "_"), status="no_payment_required", amount_total=0, metadata=metadata
    )
    assert (await post(http, free | {"livemode": False})).status_code == 204
    await settled(gateway)
    assert await runes_bought(gateway, player) == [10_000, 30_000]
    assert (await read_payment(gateway.store, payment_stream("stripe", "cs_1"))).test


def test_a_gateway_that_has_the_secret_and_lacks_the_library_says_so_as_it_loads(monkeypatch):
    monkeypatch.setitem(sys.modules, "stripe", None)
    with pytest.raises(RunebusError, match=r"install runebus\[stripe\]"):
        runpy.run_path(stripe_webhooks.__file__)
    monkeypatch.delenv(SECRET_VARIABLE)
    runpy.run_path(stripe_webhooks.__file__)
