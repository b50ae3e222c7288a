from pathlib import Path

from runebus.extension import OWNER, Aggregate, Reactor, SeenBy, Service, ViewContext, Watch
from runebus.features.notifications import tables
from runebus.features.notifications.turns import Turns
from runebus_contracts import inventory, match, matchmaking, notifications, social, tournaments
from runebus_domain.notifications import reactions
from runebus_domain.notifications.checks import Inboxes
from runebus_domain.notifications.inbox import INBOX, Inbox, view


def _view(inbox: Inbox, context: ViewContext) -> notifications.InboxView:
    return view(inbox, context.now, context.hidden)


PLAYERS = SeenBy(OWNER, _view, lambda event: event)

SERVICE = Service(
    notifications.SERVICE,
    run_by_commands=False,
    aggregates=[Aggregate(INBOX, players=PLAYERS, analysts=tables.SHOWN)],
    reactors=[
        Reactor(social.KIND, reactions.from_social, events=reactions.SOCIAL_EVENTS, optional=True),
        Reactor(matchmaking.KIND, reactions.from_profile, events=reactions.PROFILE_EVENTS, optional=True),
        Reactor(
            tournaments.KIND, reactions.from_tournament, events=reactions.TOURNAMENT_EVENTS, optional=True
        ),
        Reactor(inventory.KIND, reactions.from_inventory, events=[inventory.BundleGiven], optional=True),
    ],
    watches=[Watch(match.KIND, Turns, events=[], simulated=False)],
    accounts=reactions.from_accounts,
    checks=[Inboxes],
    tables=tables.TABLES,
    scenes=f"{__package__}.scenes:SCENES",
    web=Path(__file__).parent / "web",
    commands=f"{__package__}.commands:notifications",
)
