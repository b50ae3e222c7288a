from pathlib import Path
from typing import TypedDict

from clans import messages as m
from clans import reactions
from clans.actions import RENAME
from clans.check import ClansAgree
from clans.clan import CLAN, Clan
from clans.membership import MEMBERSHIP, Membership
from clans.standings import KeepStandings
from clans.tables import CLAN_WINS
from runebus.extension import OWNER, Aggregate, Reactor, SeenBy, Service, ViewContext, Watch
from runebus.extension.tables import Shown
from runebus_contracts import matchmaking


class ClanView(TypedDict):
    name: str | None
    members: tuple[str, ...]
    wins: int


class MembershipView(TypedDict):
    clan: str | None
    leaving: str | None


def view_clan(clan: Clan, context: ViewContext) -> ClanView:
    return {"name": clan.name, "members": clan.members, "wins": clan.wins}


def view_membership(own: Membership, context: ViewContext) -> MembershipView:
    return {"clan": own.stay.clan if own.stay else None, "leaving": own.leaving}


MEMBERS = SeenBy(members=lambda clan: clan.members, view=view_clan, redact=lambda event: event)
THE_PLAYER = SeenBy(members=OWNER, view=view_membership, redact=lambda event: event)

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
