from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from runebus.extension import (
    EVERY_KIND,
    GAMES,
    OWNER,
    Aggregate,
    AggregateDecider,
    Reactor,
    RunebusError,
    Service,
    Watch,
    installed_aggregates,
    is_in_use,
)
from runebus.features.leaderboards import closing, counting, ranks, tables
from runebus_contracts import inventory, matchmaking
from runebus_contracts.leaderboards import KIND, PlacesAwarded
from runebus_contracts.leaderboards import SERVICE as NAME
from runebus_contracts.matchmaking_tickets import SERVICE as MATCHMAKING
from runebus_domain.leaderboards import scoring
from runebus_domain.leaderboards.check import PrizesFollowScores
from runebus_domain.leaderboards.content_checks import Kind, checked_content, reward_fault
from runebus_domain.leaderboards.decider import BOARD


def _kinds() -> dict[str, Kind]:
    return {
        kind: Kind(each.decider.events, each.players is not None and each.players.members is OWNER)
        for kind, each in installed_aggregates().items()
        if isinstance(each.decider, AggregateDecider)
    }


def _check_content(content: Mapping[str, Any]) -> None:
    if fault := reward_fault(content):
        raise RunebusError(f"{NAME}: {fault}")


SERVICE: Service = Service(
    NAME,
    requires=[inventory.SERVICE],
    moves_money=partial(is_in_use, NAME),
    aggregates=[Aggregate(BOARD, analysts=tables.SHOWN)],
    # Matchmaking's watch of the ladders has the service's name, so these have others.
    reactors=[
        Reactor(
            matchmaking.KIND,
            scoring.from_profile,
            events=scoring.LADDER_EVENTS,
            name=counting.NAME,
            optional=True,
        ),
        Reactor(KIND, scoring.from_board, events=[PlacesAwarded], name=counting.NAME),
    ],
    watches=[
        Watch(EVERY_KIND, counting.Counting, name=counting.NAME),
        Watch(KIND, closing.Closing, events=closing.EVENTS, name=closing.NAME),
        Watch(KIND, ranks.Ranks, events=ranks.EVENTS, name=ranks.NAME, simulated=False),
    ],
    accounts=scoring.from_accounts,
    run_by_commands=False,
    content={NAME: checked_content(GAMES, _kinds)},
    check_content=_check_content,
    checks=[PrizesFollowScores],
    tables=tables.TABLES,
    scenes=f"{__package__}.scenes:SCENES",
    routes=f"{__package__}.routes:ROUTES",
    web=Path(__file__).parent / "web",
    commands={"boards": f"{__package__}.commands:boards"},
    adapt=lambda names: replace(SERVICE, checks=[partial(PrizesFollowScores, MATCHMAKING in names)]),
)
