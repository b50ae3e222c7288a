"""A clan: its name, its members and its wins."""

from msgspec import Struct
from msgspec.structs import replace

from clans import messages as m
from runebus.extension import AggregateDecider, Context
from runebus_contracts.ids import is_operator
from runebus_contracts.messages import PlayerCommand
from runebus_contracts.players import is_player
from runebus_domain.kernel import Code, Command, Event, Refusal, names

MAX_MEMBERS = 30
MAX_NAME_CHARS = 32


class Clan(Struct, frozen=True):
    name: str | None = None
    members: tuple[str, ...] = ()
    # Each holds a place, until their membership says whether they are free to join.
    applicants: tuple[str, ...] = ()
    wins: int = 0
    has_ended: bool = False

    @property
    def players(self) -> tuple[str, ...]:
        return self.members + self.applicants


def decide(clan: Clan, command: Command, context: Context) -> list[Event] | Refusal:
    actor = context.actor
    if isinstance(command, PlayerCommand):
        if not is_player(actor):
            return Refusal(Code.FORBIDDEN, "only a player can found or join a clan")
    elif isinstance(command, m.Rename):
        if not is_operator(actor):
            return Refusal(Code.FORBIDDEN, "only an operator can rename a clan")
    elif actor != m.SENDER:
        return Refusal(Code.FORBIDDEN, "only the clans service may send that")
    match command:
        case m.Found(name):
            return found(clan, names.tidy(name), actor)
        case m.Join():
            return join(clan, actor)
        case m.Rename(name):
            return why_not_rename(clan, names.tidy(name)) or [m.ClanRenamed(names.tidy(name))]
        case m.Admit(player) if player in clan.applicants:
            return [m.MemberAdmitted(player)]
        case m.Remove(player) if player in clan.players:
            removed = m.MemberRemoved(player) if player in clan.members else m.ApplicantRemoved(player)
            return [removed, m.ClanEnded()] if len(clan.players) == 1 else [removed]
        case m.AddWin(player, match) if clan.name is not None:
            # The win may arrive after its player has left, and even after the clan has ended.
            return [m.WinAdded(player, match)]
    return Refusal("not_in_clan", "the clan has no such player")


def found(clan: Clan, name: str, founder: str) -> list[Event] | Refusal:
    if clan.name is not None:
        return Refusal("clan_exists", "that clan has been founded already")
    return bad_name(name) or [m.ClanFounded(name), m.PlayerApplied(founder)]


def why_not_rename(clan: Clan, name: str) -> Refusal | None:
    if clan.name is None or clan.has_ended:
        return Refusal("unknown_clan", "there is no such clan, or it has ended")
    return bad_name(name)


def bad_name(name: str) -> Refusal | None:
    if fault := names.fault(name):
        return Refusal("bad_name", f"a clan's name {fault}")
    if not names.folded(name) or len(name) > MAX_NAME_CHARS:
        return Refusal("bad_name", f"a clan's name has 1 to {MAX_NAME_CHARS} characters")
    return None


def join(clan: Clan, player: str) -> list[Event] | Refusal:
    if clan.name is None or clan.has_ended:
        return Refusal("unknown_clan", "there is no such clan, or it has ended")
    if player in clan.players:
        return Refusal("already_joined", "you have joined this clan already")
    if len(clan.players) >= MAX_MEMBERS:
        return Refusal("clan_full", f"a clan has at most {MAX_MEMBERS} members")
    return [m.PlayerApplied(player)]


def evolve(clan: Clan, event: Event) -> Clan:
    match event:
        case m.ClanFounded(name) | m.ClanRenamed(name):
            return replace(clan, name=name)
        case m.PlayerApplied(player):
            return replace(clan, applicants=(*clan.applicants, player))
        case m.MemberAdmitted(player):
            return replace(without(clan, player), members=(*clan.members, player))
        case m.ApplicantRemoved(player) | m.MemberRemoved(player):
            return without(clan, player)
        case m.WinAdded():
            return replace(clan, wins=clan.wins + 1)
        case m.ClanEnded():
            return replace(clan, has_ended=True)
    return clan


def without(clan: Clan, player: str) -> Clan:
    return replace(
        clan,
        members=tuple(each for each in clan.members if each != player),
        applicants=tuple(each for each in clan.applicants if each != player),
    )


CLAN = AggregateDecider(
    kind="clan",
    initial=Clan(),
    commands=[m.Found, m.Join, m.Rename, m.Admit, m.Remove, m.AddWin],
    events=[
        m.ClanFounded,
        m.ClanRenamed,
        m.PlayerApplied,
        m.ApplicantRemoved,
        m.MemberAdmitted,
        m.MemberRemoved,
        m.WinAdded,
        m.ClanEnded,
    ],
    decide=decide,
    evolve=evolve,
    has_ended=lambda clan: clan.has_ended,
)
