"""What a profile's owner may see, and the part of it that anybody may."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import matchmaking as messages
from runebus_contracts.accounts import Status
from runebus_contracts.bundles import Bundle
from runebus_contracts.errors import Refusal
from runebus_contracts.leaderboards_schedule import current_seasons
from runebus_contracts.matchmaking_parties import is_party
from runebus_contracts.matchmaking_tickets import MatchTerms, Skill
from runebus_contracts.messages import Event
from runebus_domain.kernel import Arena, Sources
from runebus_domain.matchmaking.profile.fair_play import stake_limit
from runebus_domain.matchmaking.profile.seasons import as_of
from runebus_domain.matchmaking.profile.state import Membership, OpenTicket, OwnInvitation, Profile, Seating
from runebus_domain.matchmaking.standing import Results, Standing, arena_number
from runebus_domain.matchmaking.terms import Games, arenas_of, current_content


class TicketView(Struct, frozen=True):
    """Send `keep_ticket` before `expires`. An invitation's guest has no `terms`."""

    status: Literal["waiting", "pairing"]
    terms: MatchTerms | None
    code: str | None
    rematch_of: str | None
    since: int
    expires: int
    deck: str | None
    bid: int
    max_stake: int
    with_party: bool = False
    hindered: messages.TicketHindered | None = None


class OwnInvitationView(Struct, frozen=True):
    """`guests` has those who came, each with whether they still wait. If `ready`, it lacks only its host."""

    code: str
    terms: MatchTerms
    until: int
    guests: Mapping[str, bool]
    ready: bool


class StandingView(Struct, frozen=True):
    """`wins`, `losses` and `draws` count every mode, and `ladder` only the ladder's matches."""

    wins: int
    losses: int
    draws: int
    trophies: int
    checkpoint: int
    arena: Arena | None
    next_arena: Arena | None
    skill: Skill
    ladder: Results = Results()


class AchievementView(Struct, frozen=True):
    """`match` is the one that earned it, or null."""

    id: str
    name: str
    text: str
    game: str | None
    goal: int
    progress: int
    match: str | None
    reward: Bundle


class PublicProfile(Struct, frozen=True):
    standings: dict[str, StandingView]
    achievements: tuple[AchievementView, ...]


class ProfileView(PublicProfile, frozen=True):
    """`closed` says why the last ticket gave no match. `playing` and `recent` have the newest last.

    `ladder_wait` is the player's last, which may be over. `stake_limit` is null for all but newcomers.
    `changes_at` is when a season of one of their ladders next ends.
    """

    named: bool
    status: Status
    ticket: TicketView | None
    closed: Refusal | None
    playing: tuple[Seating, ...]
    recent: tuple[Seating, ...]
    ladder_wait: messages.LadderWaitSet | None = None
    stake_limit: int | None = None
    party: Membership | None = None
    invitation: OwnInvitationView | None = None
    changes_at: int | None = None


def public_view(profile: Profile, games: Games, sources: Sources) -> PublicProfile:
    return PublicProfile(
        {
            name: standing_view(standing, arenas_of(games.get(name), sources))
            for name, standing in profile.standings.items()
        },
        tuple(
            AchievementView(
                name,
                each.name,
                each.text,
                each.game,
                each.goal,
                min(profile.progress.get(name, 0), each.goal),
                profile.earned.get(name),
                each.reward,
            )
            for name, each in current_content(sources).achievements.items()
            if each.game is None or each.game in games
        ),
    )


def view(profile: Profile, games: Games, sources: Sources) -> ProfileView:
    public = public_view(profile, games, sources)
    return ProfileView(
        public.standings,
        public.achievements,
        profile.named,
        profile.status,
        None if profile.open is None else ticket_view(profile.open),
        profile.closed,
        tuple(profile.playing.values()),
        tuple(profile.recent.values()),
        profile.ladder_wait,
        stake_limit(profile, current_content(sources).terms.ladder),
        profile.party,
        None if profile.invitation is None else _invitation_view(profile.invitation),
    )


def view_in_season(profile: Profile, games: Games, sources: Sources, now: int) -> ProfileView:
    """In a deployment that has seasons."""
    seasons = current_seasons(sources)
    changes = (each.next_change(now) for game, each in seasons.items() if profile.standing(game).on_ladder)
    seen = view(as_of(profile, games, sources, now), games, sources)
    return replace(seen, changes_at=min(filter(None, changes), default=None))


def _invitation_view(invitation: OwnInvitation) -> OwnInvitationView:
    terms = invitation.ticket.terms
    assert terms is not None
    ready = 1 + sum(invitation.guests.values()) + len(terms.bots) >= terms.seats
    return OwnInvitationView(invitation.code, terms, invitation.until, invitation.guests, ready)


def ticket_view(open: OpenTicket) -> TicketView:
    ticket = open.ticket
    return TicketView(
        "waiting" if open.pairing is None else "pairing",
        ticket.terms,
        open.code,
        ticket.rematch_of,
        ticket.since,
        open.expires,
        ticket.deck,
        ticket.bid,
        ticket.max_stake,
        is_party(ticket.lobby),
        open.hindered,
    )


def standing_view(standing: Standing, arenas: Sequence[Arena]) -> StandingView:
    reached = arena_number(arenas, standing.trophies)
    return StandingView(
        standing.wins,
        standing.losses,
        standing.draws,
        standing.trophies,
        standing.checkpoint,
        arenas[reached - 1] if reached else None,
        arenas[reached] if reached < len(arenas) else None,
        standing.ladder_skill,
        standing.ladder,
    )


def redact(event: Event) -> Event | None:
    """For the owner, who reads why an operator acted, but not who it was."""
    match event:
        case messages.ClaimDeclined() | messages.ChecksRequested():
            return None
        case messages.ResultVoided():
            return replace(event, by="operator")
    return event if isinstance(event, messages.EVENTS) else None
