"""What payments have come to, on a real store."""

from runebus.host.deployment import find_deployment
from runebus.operations.audit import audit
from runebus_contracts import ledger
from runebus_contracts.players import stream_of
from runebus_domain.kernel import events_in
from tests.support.waiting import eventually


async def settled(gateway):
    """Waits until the audit finds every saga finished, and gives its figures."""
    deployment, counts = find_deployment(), [None]

    async def look():
        checks = [check() for check in deployment.checks]
        report = await audit(
            gateway.bus.redis, deployment.deciders, checks=checks, grace_seconds=0, whole_store=True
        )
        # An audit passes a saga that takes a step while it runs.
        counts.append(report.log_records)
        return None if report.differences or counts[-1] != counts[-2] else report

    return (await eventually(look)).figures


async def runes_bought(gateway, player):
    """Each credit and debit that a payment caused."""
    return [
        ledger.gain_of(entry)
        async for record in gateway.store.records(stream_of(player, ledger.KIND))
        for entry in events_in(record, ledger.RunesCredited, ledger.RunesDebited)
        if entry.cause.startswith("payment.")
    ]
