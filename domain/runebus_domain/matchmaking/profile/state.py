"""A profile's state. Its history is in its stream, where each result names the one before."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import asdict, replace

from runebus_contracts import matchmaking as messages
from runebus_contracts.accounts import Status
from runebus_contracts.errors import Refusal
from runebus_contracts.match import NO_RESULT
from runebus_contracts.matchmaking_starts import MatchAssigned
from runebus_contracts.matchmaking_tickets import MAX_TABLE_SEATS, MatchTerms, Ticket
from runebus_contracts.messages import Event
from runebus_domain.matchmaking.standing import Standing
from runebus_domain.matchmaking.terms import DAY_MS


class OpenTicket(Struct, frozen=True):
    """`pairing` has claimed it."""

    ticket: Ticket
    expires: int
    code: str | None
    pairing: str | None = None
    hindered: messages.TicketHindered | None = None


class OwnInvitation(Struct, frozen=True):
    """`guests` has the last who came, each with whether they still wait."""

    code: str
    ticket: Ticket
    until: int
    guests: Mapping[str, bool] = {}


class Seating(Struct, frozen=True):
    """A match that the player is in, or was lately."""

    match: str
    terms: MatchTerms
    seats: tuple[str, ...]
    seat: int
    stake: int
    deck: str | None
    rematch_wanted_by: tuple[str, ...] = ()


class Membership(Struct, frozen=True):
    """`party` is its stream. The player can read that once it has let them in, and they have `joined`."""

    party: str
    code: str
    entry: int
    joined: bool = False


class Profile(Struct, frozen=True):
    """`closed` is why the last ticket gave no match. `met` counts ladder opponents on `met_day`.

    `won` is the runes that were won from other players on `won_day`, less those that were lost.
    """

    named: bool = False
    open: OpenTicket | None = None
    closed: Refusal | None = None
    playing: Mapping[str, Seating] = {}
    recent: Mapping[str, Seating] = {}
    standings: Mapping[str, Standing] = {}
    met_day: int = -1
    met: Mapping[str, int] = {}
    won_day: int = -1
    won: int = 0
    last_result: int = 0
    voided: tuple[str, ...] = ()
    progress: Mapping[str, int] = {}
    earned: Mapping[str, str] = {}
    ladder_wait: messages.LadderWaitSet | None = None
    staked_matches: int = 0
    status: Status = "active"
    party: Membership | None = None
    invitation: OwnInvitation | None = None
    blocked: tuple[str, ...] = ()
    equipped: Mapping[str, str] = {}

    def standing(self, game: str) -> Standing:
        return self.standings.get(game) or Standing()

    def met_on(self, day: int) -> Mapping[str, int]:
        return self.met if day <= self.met_day else {}

    def hosts_with(self, ticket: Ticket) -> bool:
        return self.invitation is not None and self.invitation.ticket.lobby == ticket.lobby


def alarm(profile: Profile) -> int | None:
    return min(filter(None, (ticket_due(profile), invitation_due(profile))), default=None)


def ticket_due(profile: Profile) -> int | None:
    """A claimed ticket doesn't expire: its pairing has the deadline."""
    return profile.open.expires if profile.open and profile.open.pairing is None else None


def invitation_due(profile: Profile) -> int | None:
    is_claimed = profile.open and profile.open.pairing and profile.hosts_with(profile.open.ticket)
    return profile.invitation.until if profile.invitation and not is_claimed else None


def evolve(profile: Profile, event: Event) -> Profile:
    match event:
        case messages.AccountConfirmed() | messages.AccountStatusSet():
            return replace(profile, **asdict(event))
        case messages.TicketIssued():
            return replace(profile, open=OpenTicket(event.ticket, event.expires, event.code), closed=None)
        case messages.TicketKept() | messages.TicketClaimed():
            return _with_ticket(
                profile, **{key: each for key, each in asdict(event).items() if key != "brought"}
            )
        case messages.TicketHindered():
            return _with_ticket(profile, hindered=event)
        case messages.TicketReturned() | messages.TicketMoved():
            return _with_ticket(profile, ticket=event.ticket, pairing=None, hindered=None)
        case messages.TicketClosed():
            return replace(profile, open=None, closed=Refusal(event.code, event.message))
        case messages.TicketMatched() | MatchAssigned():
            return _seated(profile, event)
        case messages.ResultRecorded():
            return _with_result(_unseated(profile, event), event, 1)
        case messages.LadderWaitSet():
            return replace(profile, ladder_wait=event)
        case messages.ResultVoided():
            return _with_result(replace(profile, voided=(*profile.voided, event.match)), event, -1)
        case messages.RematchNoted() | messages.RematchDeclined():
            return _with_rematch(profile, event)
        case messages.DeedsCounted():
            return replace(profile, progress={**profile.progress, **event.progress})
        case messages.AchievementEarned():
            return replace(profile, earned={**profile.earned, event.achievement: event.match})
    profile = _with_invitation(_with_equipment(_with_reset(profile, event), event), event)
    return _with_block(_with_party(profile, event), event)


def _with_reset(profile: Profile, event: Event) -> Profile:
    if not isinstance(event, messages.TrophiesReset):
        return profile
    old = profile.standing(event.game)
    new = replace(
        old,
        trophies=event.trophies,
        checkpoint=event.checkpoint,
        since=event.at,
        resets=old.resets + 1,
        has_played_season=False,
    )
    return replace(profile, standings={**profile.standings, event.game: new})


def _with_block(profile: Profile, event: Event) -> Profile:
    if not isinstance(event, messages.BlockNoted):
        return profile
    others = tuple(each for each in profile.blocked if each != event.player)
    return replace(profile, blocked=(*others, event.player) if event.blocked else others)


def _with_equipment(profile: Profile, event: Event) -> Profile:
    if not isinstance(event, messages.EquipmentNoted):
        return profile
    slots = {**profile.equipped, event.slot: event.item}
    return replace(profile, equipped={slot: item for slot, item in slots.items() if item is not None})


def _with_invitation(profile: Profile, event: Event) -> Profile:
    match event:
        case messages.InvitationMade():
            return replace(profile, invitation=OwnInvitation(event.code, event.ticket, event.until))
        case messages.GuestNoted() if profile.invitation:
            guests = {**profile.invitation.guests, event.player: event.waiting}
            if len(guests) > MAX_TABLE_SEATS:
                del guests[min(guests, key=guests.__getitem__)]
            return replace(profile, invitation=replace(profile.invitation, guests=guests))
        case messages.InvitationEnded():
            return replace(profile, invitation=None)
    return profile


def _with_party(profile: Profile, event: Event) -> Profile:
    match event:
        case messages.PartyRequested():
            return replace(profile, party=Membership(event.party, event.code, event.entry))
        case messages.PartyJoined():
            return replace(profile, party=profile.party and replace(profile.party, joined=True))
        case messages.PartyLeft():
            return replace(profile, party=None)
    return profile


def _with_ticket(profile: Profile, **changes: object) -> Profile:
    assert profile.open is not None
    return replace(profile, open=replace(profile.open, **changes))


def _seated(profile: Profile, event: messages.TicketMatched | MatchAssigned) -> Profile:
    if isinstance(event, MatchAssigned):
        seating = Seating(event.match, event.terms, event.seats, event.seat, event.stake, None)
        return replace(profile, playing={**profile.playing, event.match: seating})
    assert profile.open is not None
    ticket = profile.open.ticket
    if profile.hosts_with(ticket):
        profile = replace(profile, invitation=None)
    if event.terms.mode == "ladder":
        met = profile.met_on(event.day)
        more = {
            other: met.get(other, 0) + 1 for other in opponents(event.seats, event.terms.teams, event.seat)
        }
        profile = replace(profile, met_day=event.day, met={**met, **more})
    if (origin := profile.recent.get(ticket.rematch_of or "")) is not None:
        recent = {**profile.recent, origin.match: replace(origin, rematch_wanted_by=())}
        profile = replace(profile, recent=recent)
    seating = Seating(event.match, event.terms, event.seats, event.seat, event.stake, ticket.deck)
    return replace(profile, open=None, playing={**profile.playing, event.match: seating})


def opponents(seats: Sequence[str], teams: Sequence[int], seat: int) -> list[str]:
    teams = teams or range(len(seats))
    return [actor for actor, team in zip(seats, teams, strict=True) if team != teams[seat]]


def _unseated(profile: Profile, event: messages.ResultRecorded) -> Profile:
    if event.day is not None:
        before = profile.won if event.day <= profile.won_day else 0
        profile = replace(profile, won_day=max(event.day, profile.won_day), won=before + event.runes)
    playing = dict(profile.playing)
    recent = [*profile.recent.items(), (event.match, playing.pop(event.match))]
    return replace(
        profile, playing=playing, recent=dict(recent[-messages.RECENT_MATCHES :]), last_result=event.version
    )


def _with_result(
    profile: Profile, event: messages.ResultRecorded | messages.ResultVoided, count: int
) -> Profile:
    if event.outcome in NO_RESULT:
        return profile
    if isinstance(event, messages.ResultRecorded) and event.stake:
        profile = replace(profile, staked_matches=profile.staked_matches + 1)
    old = profile.standing(event.game)
    is_ladder = event.mode == "ladder"
    if event.season is not None:
        old = replace(old, since=event.season.at, has_played_season=True)
    elif is_ladder and count > 0:
        # So a schedule that starts in the past takes nothing for the ends before the player's last match.
        old = replace(old, since=max(old.since, profile.met_day * DAY_MS), has_played_season=False)
    new = replace(
        old,
        wins=old.wins + count * (event.outcome == "win"),
        losses=old.losses + count * (event.outcome == "loss"),
        draws=old.draws + count * (event.outcome == "draw"),
        on_ladder=old.on_ladder or is_ladder,
        trophies=event.trophies,
        checkpoint=event.checkpoint,
        casual_skill=old.casual_skill if is_ladder else event.skill,
        ladder_skill=event.skill if is_ladder else old.ladder_skill,
        ladder=old.ladder.counting(event.outcome, count) if is_ladder else old.ladder,
    )
    return replace(profile, standings={**profile.standings, event.game: new})


def _with_rematch(profile: Profile, event: messages.RematchNoted | messages.RematchDeclined) -> Profile:
    # An opponent's result may be recorded, and their rematch asked for, before this player's.
    field = "playing" if event.match in profile.playing else "recent"
    seatings: Mapping[str, Seating] = getattr(profile, field)
    wanted_by: tuple[str, ...] = ()
    if isinstance(event, messages.RematchNoted):
        others = tuple(each for each in seatings[event.match].rematch_wanted_by if each != event.player)
        wanted_by = (*others, event.player) if event.wanted else others
    seating = replace(seatings[event.match], rematch_wanted_by=wanted_by)
    return replace(profile, **{field: {**seatings, event.match: seating}})
