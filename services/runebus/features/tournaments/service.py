from collections.abc import Collection
from functools import partial
from pathlib import Path

from runebus.extension import (
    ANYONE,
    GAMES,
    Aggregate,
    Reactor,
    SeenBy,
    Service,
    ViewContext,
    Watch,
    is_in_use,
)
from runebus.features.tournaments import actions, export, listing, pairing, series, tables
from runebus_contracts import bundles, ledger, matchmaking_pairing
from runebus_contracts import tournaments as messages
from runebus_contracts.messages import Command
from runebus_domain.tournaments import reactions, viewer
from runebus_domain.tournaments.check import Tournaments
from runebus_domain.tournaments.creation import Games
from runebus_domain.tournaments.decider import tournament_decider
from runebus_domain.tournaments.state import Tournament

# A snapshot holds every board, so at the usual interval a result would cost time in proportion to the field.
SNAPSHOT_EVERY = 500
BUNDLED = ("matchmaking", bundles.KIND, "gacha")


def _view(state: Tournament | None, context: ViewContext) -> viewer.TournamentSummary | None:
    is_shown = state is not None and state.terms.game not in context.hidden
    return viewer.summary(context.stream, state) if state and is_shown else None


def _joins_as_named(command: Command) -> bool:
    return isinstance(command, messages.JoinTournament) and not command.as_guest


def tournaments_service(games: Games, services: Collection[str] = BUNDLED) -> Service:
    """`services` are the deployment's. The inventory and the gacha give prizes, and may be left out."""
    if "matchmaking" not in services:
        # Nothing could start a match, so there are no tournaments.
        return Service(messages.SERVICE)
    tournament = Aggregate(
        tournament_decider(games, services),
        players=SeenBy(
            ANYONE, _view, viewer.redact, needs_name=_joins_as_named, refuses_guests=True, support=True
        ),
        analysts=tables.SHOWN,
        snapshot_every=SNAPSHOT_EVERY,
        needs_game={
            messages.CreateTournament: lambda state, create, sources: create.terms.game,
            messages.JoinTournament: lambda state, join, sources: state and state.terms.game,
        },
    )
    return Service(
        messages.SERVICE,
        requires=["ledger", "matchmaking"],
        moves_money=partial(is_in_use, ledger.SERVICE),
        aggregates=[tournament],
        reactors=[
            Reactor(messages.KIND, reactions.from_tournament, events=reactions.TOURNAMENT_EVENTS),
            Reactor(ledger.KIND, reactions.from_wallet, events=reactions.WALLET_EVENTS),
            Reactor(
                matchmaking_pairing.KIND,
                reactions.from_pairing,
                events=reactions.PAIRING_EVENTS,
                refusals=True,
            ),
        ],
        watches=[
            Watch(messages.KIND, listing.Lists, events=listing.EVENTS),
            Watch(messages.KIND, series.RefusedEditions, events=[], refusals=True),
            Watch(messages.KIND, pairing.SwissRounds, events=[messages.PairsRequested], name=pairing.NAME),
        ],
        checks=[partial(Tournaments, has_inventory=bundles.KIND in services)],
        tables=tables.TABLES,
        actions=actions.ACTIONS,
        player_data=export.entries_of,
        scenes=f"{__package__}.scenes:SCENES",
        routes=f"{__package__}.routes:ROUTES",
        web=Path(__file__).parent / "web",
        commands={"tournament": f"{__package__}.commands:tournament"},
        adapt=partial(tournaments_service, games),
    )


SERVICE = tournaments_service(GAMES)
