import pytest
from msgspec.structs import replace

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.bus.worker.reading import AggregateReader
from runebus.errors import RunebusError
from runebus.features.ledger.service import SERVICE as LEDGER_SERVICE
from runebus.host.running import hosting
from runebus.matches.service import match_service
from runebus.operations.audit import audit
from runebus_contracts import ledger as m
from runebus_contracts.match import Resign
from runebus_domain.ledger import WALLET, Books
from tests.ledger.wallets import ANN, BOB, new_wallet
from tests.support import tally
from tests.support.jobs import jobs_of

WALLETS = ("wallet.0.ann", "wallet.0.bob")


@pytest.fixture
async def differences(url, redis):
    """Runs the match service and the ledger. Call it to audit them."""
    services = [match_service({"tally": tally.GAME}), LEDGER_SERVICE]
    bus = Bus(url, redis, BusSettings(snapshot_every=3))

    async def audited(grace_seconds=-1):
        deciders = [decider for service in services for decider in service.deciders]
        report = await audit(redis, deciders, checks=[Books()], grace_seconds=grace_seconds)
        return [difference.cause for difference in report.differences]

    async with hosting(bus, [job for service in services for job in jobs_of(service, bus)]):
        yield audited


async def test_a_staked_match_passes_while_it_runs_and_once_settled_but_not_when_stuck(client, differences):
    match = await client.create_match("tally", [ANN, BOB])
    escrow = m.escrow_of(match)
    for wallet in WALLETS:
        await client.send(wallet, m.Hold("h", 600, escrow, match))
    await client.send(WALLETS[0], m.Capture("h"))
    assert await differences() == []

    await client.send(match, Resign(), actor=BOB)
    assert await differences(grace_seconds=60) == []
    assert await differences() == [
        f"it holds 600 runes, and {match} has finished",
        f"the hold h of 600 runes is orphaned: {match} has finished",
    ]

    await client.send(WALLETS[1], m.Capture("h"))
    await client.send(WALLETS[0], m.Credit(1_200, escrow, "payout", match))
    await client.send(WALLETS[0], m.CorrectRunes("debit", 600, "void", cause=match))
    await client.send(WALLETS[1], m.CorrectRunes("credit", 600, "void", cause=match))
    assert await differences() == []


async def test_a_hold_for_a_match_that_never_began_is_an_orphan(client, differences):
    await client.send(WALLETS[0], m.Hold("h", 600, "escrow:match.0.never", "c"))
    assert await differences(grace_seconds=60) == []
    assert await differences() == ["the hold h of 600 runes is orphaned: match.0.never doesn't exist"]


async def test_an_escrow_may_not_pay_what_it_never_took(client, differences):
    match = await client.create_match("tally", [ANN, BOB])
    await client.send(WALLETS[0], m.Credit(5, m.escrow_of(match), "payout", match))
    assert await differences() == ["it has paid out 5 runes more than it took in"]


async def test_a_declined_debit_repeated_after_a_top_up_stays_declined(client, redis, differences):
    debit = m.Debit(15_000, "shop", "pull", "c")
    first = await client.send(WALLETS[0], debit, id="d")
    # The wallet exists now, so its memory of this command has no end.
    assert await redis.ttl("rb:{wallet.0}:seen:wallet.0.ann") == -1
    await client.send(WALLETS[0], m.GrantRunes(50_000, "top-up"))
    again = await client.send(WALLETS[0], debit, id="d")
    assert (again.retry, again.events, first.events[-1]["type"]) == (True, first.events, "debit_declined")
    assert (await AggregateReader(redis).load(WALLET, WALLETS[0])).state.balance == 60_000


async def test_an_aggregate_loads_from_its_snapshot_and_tail(client, redis, differences):
    for _ in range(7):
        await client.send(WALLETS[0], m.Debit(1, "shop", "pull", "c"))
    loaded = await AggregateReader(redis).load(WALLET, WALLETS[0])
    assert (loaded.state.balance, loaded.version, loaded.snapshot_version) == (9_993, 7, 6)
    assert (await AggregateReader(redis).load(WALLET, WALLETS[1])).version == 0
    with pytest.raises(RunebusError, match="not of the kind wallet"):
        await AggregateReader(redis).load(WALLET, "match.0.m")


def test_an_entry_whose_two_sides_differ_unbalances_the_books():
    wallet, books = new_wallet(), Books()
    wallet.send(m.Debit(100, "shop", "pull", "c"))
    (change,) = wallet.changes
    forged = replace(change.events[-1], amount=1)
    books.see(wallet.stream, replace(change, events=(*change.events[:-1], forged)))
    assert [cause for _, cause in books.differences(0)] == [
        "the balance is 9,900, but the entry makes it 9,999",
        "the wallets and the counter-accounts add up to -99, not 0",
    ]
