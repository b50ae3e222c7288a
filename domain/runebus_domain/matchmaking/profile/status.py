"""A suspended or erased player has no ticket, invitation, party or rank. Their standings are kept."""

from collections.abc import Iterator

from runebus_contracts import accounts
from runebus_contracts import matchmaking as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.matchmaking_tickets import MatchmakingCode, Ticket
from runebus_contracts.messages import Event
from runebus_contracts.players import stream_of
from runebus_domain.kernel import SendCommand
from runebus_domain.matchmaking.profile import invitations, parties
from runebus_domain.matchmaking.profile.state import Profile, invitation_due


def from_accounts(heard: accounts.Announcement) -> Iterator[SendCommand]:
    profile = stream_of(heard.actor, messages.KIND)
    if heard.change == "named":
        yield SendCommand(profile, messages.ConfirmAccount(), accounts.NAMED_ID, accounts.SENDER)
    else:
        yield SendCommand(
            profile, messages.SetAccountStatus("active" if heard.change == "reinstated" else heard.change)
        )


def why_barred(profile: Profile) -> Refusal | None:
    return None if profile.status == "active" else _barred(profile.status)


def set_status(profile: Profile, status: accounts.Status) -> list[Event]:
    if profile.status in (status, "erased"):
        return []
    ranked = {game: standing.trophies for game, standing in profile.standings.items() if standing.on_ladder}
    events: list[Event] = [messages.AccountStatusSet(status)]
    if status == "active":
        return [*events, *(messages.RankRestored(game, trophies) for game, trophies in ranked.items())]
    # A claimed ticket is its pairing's, which may hold stakes. It is closed if it comes back.
    if profile.open is not None and profile.open.pairing is None:
        events.append(_closed(profile.open.ticket, status))
    if invitation_due(profile):
        events += invitations.end(profile, _barred(status))
    return [*events, *parties.leave(profile, _barred(status)), *map(messages.RankHidden, ranked)]


def kept_out(profile: Profile, events: list[Event]) -> list[Event]:
    """For a barred player, what was under way must neither queue them nor rank them again."""
    kept: list[Event] = []
    for event in events:
        kept.append(
            _closed(event.ticket, profile.status) if isinstance(event, messages.TicketReturned) else event
        )
        if isinstance(event, messages.ResultRecorded | messages.ResultVoided) and event.mode == "ladder":
            kept.append(messages.RankHidden(event.game))
    return kept


def _barred(status: accounts.Status) -> Refusal:
    return Refusal(MatchmakingCode.SUSPENDED, f"this account is {status}")


def _closed(ticket: Ticket, status: accounts.Status) -> Event:
    cause = _barred(status)
    return messages.TicketClosed(ticket, cause.code, cause.message)
