"""A server that lies about a pull's pity or nonce, and then draws honestly, is caught by the others."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from runebus_domain.gacha import Receipt, check_runs, why_unproven
from runebus_domain.gacha.shop.table import PullInputs, draw
from tests.compatibility.driving import STORES
from tests.gacha.test_commands import run  # noqa: F401
from tests.ledger.wallets import ANN

SAMPLE = msgspec.json.decode((STORES / "0.1.0" / "receipts.json").read_bytes(), type=list[Receipt])[0]


def redrawn(receipt):
    ticket = PullInputs(
        receipt.seed, receipt.player_seed, receipt.nonce, receipt.packs, receipt.pity, receipt.excluded
    )
    cards, pity = draw(receipt.table, ticket)
    return replace(receipt, cards=cards), pity


def pulls(count=4):
    receipts, pity = [], {}
    for nonce in range(count):
        order = f"album.0.ann@{3 * nonce + 2}"
        receipt, pity = redrawn(replace(SAMPLE, order=order, nonce=nonce, pity=pity, number=nonce + 1))
        receipts.append(receipt)
    return receipts


def verdicts(receipts):
    return [(link.fault, link.on_trust) for link in check_runs(receipts)]


def test_a_whole_run_proves_everything_in_any_order_and_with_repeats():
    run_of = pulls()
    other = [replace(each, order=each.order.replace("ann", "bob")) for each in run_of]
    assert verdicts([*reversed(run_of), *other, run_of[1]]) == [(None, [])] * 9


def test_a_run_that_starts_late_says_what_it_takes_on_trust():
    assert verdicts(pulls()[2:]) == [(None, ["pity", "nonce"]), (None, [])]


@pytest.mark.parametrize(
    ("place", "lie", "words"),
    [
        (3, {"pity": {}}, "its pity is none, and album.0.ann@8 left"),
        (0, {"pity": {"legendary": 1}}, "the album's first pull"),
        (3, {"nonce": 2}, "its nonce is 2, and its seed's next was 3"),
        (3, {"nonce": 10**18}, "no order accounts for those from 3"),
        (3, {"nonce": 5, "unpaid_nonces": (4,)}, "no order accounts for those from 3"),
        (0, {"nonce": 9}, "no order accounts for those from 0"),
        (3, {"number": 5}, "it is pull 5, and the receipt before it is of pull 3"),
    ],
)
def test_a_lie_that_one_receipt_cannot_show_is_found(place, lie, words):
    receipts = pulls()
    receipts[place], _ = redrawn(replace(receipts[place], **lie))
    assert why_unproven(receipts[place]) is None
    assert words in check_runs(receipts)[place].fault


def test_receipts_with_no_numbers_still_prove_each_others_pity():
    old = [replace(each, number=None) for each in pulls()]
    assert [fault for fault, _ in verdicts(old)] == [None] * 4
    assert "its pity is" in check_runs([old[0], old[2]])[1].fault


def test_verify_pull_follows_a_declined_order_and_a_new_seed_and_finds_a_lie(run, tmp_path):  # noqa: F811
    run("shop", "pull", ANN)
    with pytest.raises(Exception, match="insufficient_runes"):
        run("shop", "pull", ANN, "--packs", 2)
    run("ledger", "correct", ANN, "credit", 5_000, "--why", "a test")
    for _ in range(2):
        run("shop", "pull", ANN)
        run("album", "rotate-seed", ANN)
    receipts, file = run("album", "receipts", ANN, "--json"), tmp_path / "receipts.json"
    file.write_text(json.dumps(receipts))
    told = run("verify-pull", file, "--json", status=0)
    assert [each["on_trust"] for each in told] == [[], ["unpaid_nonces"], []]
    assert "Taken on trust: unpaid_nonces [1]" in run("verify-pull", file, status=0)

    lie, _ = redrawn(replace(msgspec.convert(receipts[2], Receipt), pity={}))
    file.write_bytes(msgspec.json.encode([*receipts[:2], lie]))
    assert "not proven: its pity is none" in run("verify-pull", file, status=1)
