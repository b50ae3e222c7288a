from collections import ChainMap

from runebus.extension import GAMES, Aggregate, Reactor, Service, Watch
from runebus.features.matchmaking import leaderboards
from runebus.features.matchmaking.achievements import Achievements
from runebus.features.matchmaking.bots import Bots
from runebus_contracts import gacha, match, matchmaking
from runebus_domain import matchmaking as rules
from runebus_domain.matchmaking.achievement_checks import checked_content
from runebus_domain.matchmaking.profile.status import from_accounts
from runebus_domain.matchmaking.reactions import REACTIONS
from runebus_domain.matchmaking.terms import Games

# A queue's snapshot holds every waiting ticket, so at the usual interval writing it would be the main work.
QUEUE_SNAPSHOT_EVERY = 5_000
COMMANDS = ("history", "leaderboard", "profile", "queue", "void")


def matchmaking_service(games: Games) -> Service:
    return Service(
        rules.NAME,
        requires=["ledger"],
        aggregates=[
            Aggregate(rules.profile_decider(games)),
            Aggregate(rules.QUEUE, snapshot_every=QUEUE_SNAPSHOT_EVERY),
            Aggregate(rules.INVITATION),
            Aggregate(rules.pairing_decider(games)),
        ],
        reactors=[
            Reactor(kind, react, events=events, refusals=refusals, optional=kind == gacha.KIND)
            for kind, (react, events, refusals) in REACTIONS.items()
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
        checks=[rules.Settlements, rules.Payouts],
        scenes=f"{__package__}.scenes:SCENES",
        commands={name: f"{__package__}.commands.{name}:{name}" for name in COMMANDS},
    )


SERVICE = matchmaking_service(GAMES)
