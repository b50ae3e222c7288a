from pathlib import Path

from clans import messages as m
from clans import reactions
from clans.actions import RENAME
from clans.check import ClansAgree
from clans.clan import CLAN
from clans.membership import MEMBERSHIP
from clans.standings import KeepStandings
from clans.tables import CLAN_WINS
from runebus.extension import OWNER, Aggregate, Reactor, SeenBy, Service, Watch
from runebus.extension.tables import Shown
from runebus_contracts import matchmaking

MEMBERS = SeenBy(
    members=lambda clan: clan.members,
    view=lambda clan, context: {"name": clan.name, "members": clan.members, "wins": clan.wins},
    redact=lambda event: event,
)
THE_PLAYER = SeenBy(
    members=OWNER,
    view=lambda own, context: {"clan": own.stay and own.stay.clan, "leaving": own.leaving},
    redact=lambda event: event,
)

SERVICE = Service(
    "clans",
    requires=["matchmaking"],
    aggregates=[
        Aggregate(CLAN, players=MEMBERS, analysts=Shown(["name", "player", "match"])),
        Aggregate(MEMBERSHIP, players=THE_PLAYER, analysts=Shown(["clan", "match"])),
    ],
    reactors=[
        Reactor(CLAN.kind, reactions.from_clan, events=[m.PlayerApplied, m.MemberRemoved]),
        Reactor(MEMBERSHIP.kind, reactions.from_membership),
        Reactor(matchmaking.KIND, reactions.count_win, events=[matchmaking.ResultRecorded]),
    ],
    watches=[Watch(CLAN.kind, KeepStandings, events=[m.MemberAdmitted, m.MemberRemoved, m.WinAdded])],
    accounts=reactions.from_accounts,
    checks=[ClansAgree],
    tables=[CLAN_WINS],
    actions=[RENAME],
    routes="clans.routes:ROUTES",
    commands="clans.command:clans",
    scenes="clans.scenes:SCENES",
    web=Path(__file__).parent / "web",
)
