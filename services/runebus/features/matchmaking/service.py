from collections import ChainMap
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from runebus.extension import (
    ANYONE,
    GAMES,
    OWNER,
    Aggregate,
    CommandHooks,
    Reactor,
    RunebusError,
    SeenBy,
    Service,
    ViewContext,
    Watch,
    is_in_use,
)
from runebus.features.matchmaking import leaderboards, tables
from runebus.features.matchmaking.achievements import Achievements
from runebus.features.matchmaking.actions import VOID, void_of
from runebus.features.matchmaking.bots import Bots
from runebus.features.matchmaking.hidden_games import NEEDS_GAME, without_games
from runebus.features.matchmaking.stats import QUEUES
from runebus_contracts import gacha, inventory, match, matchmaking, social
from runebus_contracts.leaderboards import SERVICE as BOARDS
from runebus_contracts.matchmaking_starts import StartMatch
from runebus_contracts.messages import Command
from runebus_domain import matchmaking as rules
from runebus_domain.matchmaking import equipment
from runebus_domain.matchmaking.achievement_checks import checked_content, reward_fault
from runebus_domain.matchmaking.party.state import Party
from runebus_domain.matchmaking.pot_checks import why_unknown_currency
from runebus_domain.matchmaking.profile.status import from_accounts
from runebus_domain.matchmaking.reactions import REACTIONS
from runebus_domain.matchmaking.terms import Games

# A queue's snapshot holds every waiting ticket, so at the usual interval writing it would be the main work.
QUEUE_SNAPSHOT_EVERY = 5_000
COMMANDS = ("history", "leaderboard", "party", "playing", "profile", "queue", "start_match", "void")


def _joins_ladder(command: Command) -> bool:
    return isinstance(command, matchmaking.JoinQueue) and command.mode == "ladder"


def _check_content(content: Mapping[str, Any]) -> None:
    if cause := why_unknown_currency(content):
        raise RunebusError(cause)
    if fault := reward_fault(content):
        raise RunebusError(f"{rules.NAME}: {fault}")


def _profile_view(
    games: Games, has_seasons: bool, profile: rules.Profile, context: ViewContext
) -> rules.ProfileView:
    if has_seasons:
        return without_games(
            rules.view_in_season(profile, games, context.sources, context.now), context.hidden
        )
    return without_games(rules.view(profile, games, context.sources), context.hidden)


def _invitation_view(invitation: rules.Invitation, context: ViewContext) -> rules.InvitationView:
    return rules.invitation_view(invitation)


def _party_view(party: Party, context: ViewContext) -> rules.PartyView:
    return rules.party_view(party)


def matchmaking_service(
    games: Games, *, has_albums: bool = True, has_items: bool = True, has_seasons: bool = False
) -> Service:
    profile = SeenBy(
        OWNER,
        partial(_profile_view, games, has_seasons),
        rules.redact,
        needs_name=_joins_ladder,
    )
    invitation = SeenBy(ANYONE, _invitation_view, rules.redact_invitation)
    party = SeenBy(lambda state: state.members, _party_view, rules.redact_party)
    return Service(
        rules.NAME,
        requires=["ledger"],
        moves_money=lambda offered: is_in_use(rules.NAME, offered, "pots.*"),
        aggregates=[
            Aggregate(
                rules.profile_decider(
                    games, has_albums=has_albums, has_items=has_items, has_seasons=has_seasons
                ),
                players=profile,
                analysts=tables.PROFILE_SHOWN,
                needs_game=NEEDS_GAME,
            ),
            Aggregate(rules.QUEUE, analysts=tables.QUEUE_SHOWN, snapshot_every=QUEUE_SNAPSHOT_EVERY),
            Aggregate(rules.INVITATION, players=invitation, analysts=tables.INVITATION_SHOWN),
            Aggregate(rules.PARTY, players=party, analysts=tables.PARTY_SHOWN),
            Aggregate(
                rules.pairing_decider(games),
                analysts=tables.PAIRING_SHOWN,
                needs_game={StartMatch: lambda pairing, start, sources: start.game},
            ),
        ],
        reactors=[
            *(
                Reactor(
                    kind, react, events=events, refusals=refusals, optional=kind in (gacha.KIND, social.KIND)
                )
                for kind, (react, events, refusals) in REACTIONS.items()
            ),
            Reactor(
                inventory.KIND, equipment.from_inventory, events=equipment.INVENTORY_EVENTS, optional=True
            ),
        ],
        watches=[
            Watch(match.KIND, Bots),
            Watch(match.KIND, Achievements, events=[match.MatchFinished]),
            Watch(
                matchmaking.KIND,
                leaderboards.Scores,
                events=leaderboards.EVENTS,
                name=leaderboards.NAME,
                simulated=False,
            ),
        ],
        accounts=from_accounts,
        content={rules.NAME: checked_content(ChainMap(games, GAMES))},  # type: ignore[arg-type]  # It only reads.
        check_content=_check_content,
        checks=[
            rules.Settlements,
            rules.Payouts,
            rules.Pots,
            rules.Parties,
            *([equipment.Equipment] if has_items else []),
        ],
        tables=tables.TABLES,
        stats=[QUEUES],
        actions=[VOID],
        void_of=void_of,
        scenes=f"{__package__}.scenes:SCENES",
        routes=f"{__package__}.routes:ROUTES",
        web=Path(__file__).parent / "web",
        commands={name.replace("_", "-"): f"{__package__}.commands.{name}:{name}" for name in COMMANDS},
        adapt=lambda names: matchmaking_service(
            games,
            has_albums=gacha.SERVICE in names,
            has_items=inventory.SERVICE in names,
            has_seasons=BOARDS in names,
        ),
        hooks=CommandHooks(
            demo=f"{__package__}.commands.demo:duel",
            after_abort=f"{__package__}.commands.abort:after_abort",
            find_match=f"{__package__}.commands.remote:find_match",
        ),
    )


SERVICE = matchmaking_service(GAMES)
