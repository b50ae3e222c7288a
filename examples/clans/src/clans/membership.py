"""One player's membership. It alone decides which clan they are in, so they are never in two."""

from msgspec import Struct
from msgspec.structs import replace

from clans import messages as m
from runebus.extension import Context, OwnedDecider
from runebus_domain.kernel import Code, Command, Event, Refusal

MAX_PAST_STAYS = 100


class Stay(Struct, frozen=True):
    clan: str
    since: int
    until: int | None = None


class Membership(Struct, frozen=True):
    stay: Stay | None = None
    past: tuple[Stay, ...] = ()
    # The clan that the player has left, until it has removed them. Meanwhile they can enter no other.
    leaving: str | None = None
    is_erased: bool = False

    def clan_at(self, at: int) -> str | None:
        for stay in (self.stay, *self.past):
            if stay is not None and stay.since <= at and (stay.until is None or at < stay.until):
                return stay.clan
        return None


def decide(membership: Membership, command: Command, context: Context) -> list[Event] | Refusal:
    if not isinstance(command, m.Leave) and context.actor != m.SENDER:
        return Refusal(Code.FORBIDDEN, "only the clans service may send that")
    leave: list[Event] = [m.Left(membership.stay.clan, context.at)] if membership.stay else []
    match command:
        case m.Enter(clan):
            is_free = not (membership.stay or membership.leaving or membership.is_erased)
            return [m.Entered(clan, context.at) if is_free else m.EntryDeclined(clan)]
        case m.Leave():
            return leave or Refusal("not_in_clan", "you aren't in a clan")
        case m.Release(clan) if clan == membership.leaving:
            return [m.Released()]
        case m.Erase() if not membership.is_erased:
            return [*leave, m.Erased()]
        case m.RecordWin(match, at):
            return [m.WinRecorded(match, at, membership.clan_at(at))]
    return Refusal("already_done", "that has been done already")


def evolve(membership: Membership, event: Event) -> Membership:
    match event:
        case m.Entered(clan, at):
            return replace(membership, stay=Stay(clan, at))
        case m.Left(clan, at) if membership.stay:
            past = (replace(membership.stay, until=at), *membership.past)
            return replace(membership, stay=None, past=past[:MAX_PAST_STAYS], leaving=clan)
        case m.Released():
            return replace(membership, leaving=None)
        case m.Erased():
            return replace(membership, is_erased=True)
    return membership


MEMBERSHIP = OwnedDecider(
    kind="membership",
    initial=Membership(),
    commands=[m.Leave, m.Enter, m.Release, m.Erase, m.RecordWin],
    events=[m.Entered, m.EntryDeclined, m.Left, m.Released, m.Erased, m.WinRecorded],
    decide=decide,
    evolve=evolve,
)
