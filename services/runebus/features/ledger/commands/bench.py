"""The workload `ledger` of `runebus bench`."""

import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from runebus.extension.hooks import Lane, Target, Workload
from runebus_contracts import ledger

ACTOR = "service.bench"
PURPOSE = "bench"


@asynccontextmanager
async def _lanes(target: Target, count: int) -> AsyncIterator[list[Lane]]:
    """A step is a credit or a debit, sent through `BusClient`, and arrives with its outcome."""

    async def move_runes(wallet: str) -> Lane:
        entries = [kind(1, ledger.MINT, PURPOSE, PURPOSE) for kind in (ledger.Credit, ledger.Debit)]
        for entry in itertools.cycle(entries):
            await target.send(wallet, entry, ACTOR)
            yield

    yield [move_runes(target.new_stream(ledger.KIND, number)) for number in range(count)]


WORKLOAD = Workload("entry", _lanes)
