from pathlib import Path

from runebus.extension import GAMES, OWNER, Aggregate, Reactor, SeenBy, Service, ViewContext, Watch
from runebus.features.social import actions, history, invitations, tables
from runebus.features.social.reports import ReportLists
from runebus_contracts import matchmaking, social, social_chat
from runebus_domain.social import reactions
from runebus_domain.social.checks import Friendships, Silences
from runebus_domain.social.decider import contacts_decider
from runebus_domain.social.reports import REPORT
from runebus_domain.social.state import Contacts
from runebus_domain.social.viewer import redact, view


def _view(contacts: Contacts, context: ViewContext) -> social.SocialView:
    return view(contacts, context.now, context.hidden)


PLAYERS = SeenBy(
    OWNER,
    _view,
    redact,
    recipient=lambda command: command.player if isinstance(command, social.AddFriend) else None,
    secrets=["code", "challenge"],
)

SERVICE = Service(
    social.SERVICE,
    aggregates=[
        Aggregate(contacts_decider(GAMES), players=PLAYERS, analysts=tables.CONTACTS_SHOWN),
        Aggregate(REPORT, analysts=tables.REPORT_SHOWN),
    ],
    reactors=[
        Reactor(social.KIND, reactions.tell_the_other, events=reactions.NEWS),
        Reactor(social_chat.REPORT, reactions.silence_author, events=[social_chat.ReportResolved]),
    ],
    watches=[
        Watch(social_chat.REPORT, ReportLists, events=social_chat.REPORT_EVENTS),
        Watch(matchmaking.KIND, invitations.EndedInvitations, events=invitations.EVENTS, optional=True),
    ],
    accounts=reactions.from_accounts,
    actions=actions.ACTIONS,
    player_data=history.written_by,
    checks=[Friendships, Silences],
    tables=tables.TABLES,
    scenes=f"{__package__}.scenes:SCENES",
    routes=f"{__package__}.routes:ROUTES",
    web=Path(__file__).parent / "web",
    commands={name: f"{__package__}.commands.{name}:{name}" for name in ("chat", "friends", "reports")},
)
