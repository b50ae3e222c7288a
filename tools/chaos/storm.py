"""The main run: faults under the mixed load, and then the checker."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from runebus.host.deployment import find_deployment
from tools.chaos.checker import check, lost
from tools.chaos.faults import Fault, inflict, plan
from tools.chaos.load import GAMES, RETURNS, VISITED, mixed_load
from tools.chaos.report import Report, Violated
from tools.chaos.scenes import added_services
from tools.chaos.system import patient, running

# These run twice, so that a rival takes over from one that is paused or killed.
DOUBLED = ("match", "ledger", "gacha", "inventory", "matchmaking", "social", "gateway", *added_services())
REPLICAS = (*find_deployment().names, *DOUBLED)
# From this many faults on, a storm in which no player came back from the archive fails.
LONG = 50
# The audit's figures that must not be 0 after any storm, and after a long one.
ECONOMY = (
    "bundles_taken_back",
    "rewards_earned",
    "payments_delivered",
    "payments_refunded",
    "pots_settled",
    "items_drawn",
)
LONG_ECONOMY = (*ECONOMY, "offers_sold", "offers_refunded", "payments_with_shortfall")
EVERY_SORT_OF_PLAY = {
    "pull_delivered": 1,
    **{f"{game}_{what}": 1 for game in GAMES for what in ("matches", "ladder_results")},
}


async def storm(
    folder: Path, seed: int, count: int, without: str | None, awaited: int | None, say: Callable[[str], None]
) -> Report:
    struck: Counter[str] = Counter()
    checked = 0
    # A short storm might miss an added service, so each of its processes is killed once besides.
    added = [place for place, service in enumerate(REPLICAS) if service in added_services()]
    faults = [*plan(seed, count), *(Fault("kill_service", place, 0, 0.5) for place in added)]
    async with running(folder, REPLICAS, without, replicated=True, awaited=awaited) as system:
        async with mixed_load(system, seed) as load:

            def done(fault: Fault) -> None:
                struck[fault.name] += 1
                commands = load.told.counts["commands"]
                say(f"{struck.total():>4}/{len(faults)}  {fault.name:<21} {commands:>7,} commands")

            async def recover() -> None:
                # At once, since clients whose past is gone may never finish, and a long run should end early.
                nonlocal checked
                outcomes, checked = load.told.outcomes[checked:], len(load.told.outcomes)
                if harms := await patient(lost(system, outcomes), "the store to be read"):
                    raise Violated(*harms)
                await load.until(commands=50, pull_delivered=1)

            await recover()
            await inflict(system, faults, recover, done)
            await system.all_ready()
            # A run in which some sort of play never ended would prove nothing about it.
            required = (*EVERY_SORT_OF_PLAY, *load.required, *[RETURNS] * (count >= LONG))
            await load.until(**{name: 1 for name in required if not load.told.counts[name]})
        say("checking the store")
        violations, figures = await check(system, load.told)
    wanted = LONG_ECONOMY if count >= LONG else ECONOMY
    violations += [f"the audit counts no {name}" for name in wanted if not figures.get(name)]
    if count >= LONG:
        violations += [
            f"no {kind} was archived and brought back"
            for kind in VISITED
            if not figures.get(f"{kind}_streams_brought_back")
        ]
    return Report(
        violations, {"faults": struck.total(), **struck, **dict(sorted(load.told.counts.items())), **figures}
    )
