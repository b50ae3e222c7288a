"""Swiss rounds are paired in a worker process, so that no move waits. The decider checks the pairs."""

from runebus.extension import Record, SendCommand, Store, Watcher, events_in
from runebus_contracts.tournaments import PairRound, PairsRequested
from runebus_domain.tournaments.decider import TOURNAMENT
from runebus_domain.tournaments.schedules import pasts

NAME = "swiss_rounds"


class SwissRounds(Watcher):
    async def on_records(self, records: list[Record]) -> None:
        for record in records:
            for requested in events_in(record, PairsRequested):
                if pairs := await self.store.in_worker(NAME, pairs_for, record.stream, requested.round):
                    await self.store.answer(NAME, record, [SendCommand(record.stream, pairs)])


async def pairs_for(store: Store, tournament: str, round: int) -> PairRound | None:
    """None if the round no longer waits for its pairs."""
    # rustworkx brings numpy with it, which no other process should pay for.
    from runebus.features.tournaments.swiss import pair_swiss

    state = (await store.load(TOURNAMENT, tournament)).state
    if state is None or not state.progress.to_pair or round != len(state.rounds) + 1:
        return None
    past = pasts(state)
    field = {seed: past[seed] for seed in state.progress.to_pair}
    return PairRound(round, tuple(pair_swiss(field, state.progress.round_count - round)))
