from dataclasses import replace
from functools import cache

from runebus.bus.announcements import follow_accounts
from runebus.bus.content import ContentStore
from runebus.bus.duty import Bus, Duty
from runebus.bus.observer import Watch
from runebus.bus.service import Reactor, Service
from runebus.bus.worker import decide_commands
from runebus.loading.content import bundled_blobs
from runebus.loading.games import installed_games
from runebus.matchmaking.achievements import count_achievements
from runebus.matchmaking.bots import play_bots
from runebus.matchmaking.leaderboards import keep_leaderboards
from runebus_contracts import match
from runebus_domain import matchmaking as rules
from runebus_domain.matchmaking.achievement_checks import checked_content
from runebus_domain.matchmaking.profile.status import from_accounts
from runebus_domain.matchmaking.reactions import REACTIONS
from runebus_domain.matchmaking.terms import Games

# A queue's snapshot holds every waiting ticket, so at the usual interval writing it would be the main work.
QUEUE_SNAPSHOT_EVERY = 5_000


def matchmaking_service(games: Games | None = None) -> Service:
    """Serves `games`, or every installed game."""
    served = installed_games() if games is None else games
    profiles, pairings = rules.profile_decider(served), rules.pairing_decider(served)

    bundled = cache(lambda: bundled_blobs(rules.content_folders(served)))

    def watches(bus: Bus) -> dict[str, list[Watch]]:
        return {
            match.KIND: [play_bots(bus, served), count_achievements(bus, ContentStore(bus.redis, bundled()))]
        }

    def duties(bus: Bus) -> list[Duty]:
        content = ContentStore(bus.redis, bundled())
        every = max(bus.settings.snapshot_every, QUEUE_SNAPSHOT_EVERY)
        return [
            decide_commands(bus, profiles, content),
            decide_commands(
                replace(bus, settings=replace(bus.settings, snapshot_every=every)), rules.QUEUE, content
            ),
            decide_commands(bus, rules.INVITATION, content),
            decide_commands(bus, pairings, content),
            keep_leaderboards(bus),
            follow_accounts(bus, rules.NAME, profiles.kind, from_accounts),
        ]

    return Service(
        rules.NAME,
        [profiles, rules.QUEUE, rules.INVITATION, pairings],
        duties,
        {rules.NAME: checked_content({**installed_games(), **served})},
        checks=[rules.Settlements, rules.Payouts],
        reactors=[Reactor(rules.NAME, kind, *reaction) for kind, reaction in REACTIONS.items()],
        watches=watches,
    )
