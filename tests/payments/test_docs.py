import hmac
import json

from runebus.extension import Service
from tests.payments.books import runes_bought, settled
from tests.support.docs import code_blocks
from tests.support.gateway import gateway_on, http_client


async def test_the_other_store_of_the_docs_delivers_and_refunds(gateway, bus, ann, tmp_path, monkeypatch):
    (source,) = code_blocks("docs/features/payments.md", "python")
    (tmp_path / "corner_store.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("CORNER_SECRET", "ours")
    service = Service("corner_store", requires=["payments"], routes="corner_store:ROUTES")
    sale = {"type": "sale", "order": "o1", "player": ann.account.actor, "sku": "runes_small"}
    notices = [
        (sale, b"theirs"),
        (sale, b"ours"),
        (sale, b"ours"),
        ({"type": "refund", "order": "o1"}, b"ours"),
    ]
    statuses = []
    async with gateway_on(bus.url, bus.redis, [service]) as opened, http_client(opened) as http:
        for notice, secret in notices:
            body = json.dumps(notice).encode()
            signed = {"x-signature": hmac.new(secret, body, "sha256").hexdigest()}
            statuses.append(
                (await http.post("/v1/payments/corner", content=body, headers=signed)).status_code
            )
    await settled(gateway)
    assert (statuses, await runes_bought(gateway, ann.account.actor)) == (
        [403, 204, 204, 204],
        [10_000, -10_000],
    )
