from functools import partial
from typing import Any

from runebus_contracts import matchmaking as messages
from runebus_contracts.clock import Wake
from runebus_contracts.errors import Refusal
from runebus_contracts.matchmaking_starts import AssignMatch, OfferSeat
from runebus_contracts.messages import Event
from runebus_domain.kernel import Context, OwnedDecider, earlier_games
from runebus_domain.matchmaking.equipment import slots_asked, with_brought
from runebus_domain.matchmaking.profile import (
    assignments,
    blocks,
    invitations,
    parties,
    requests,
    results,
    seasons,
    status,
    tickets,
)
from runebus_domain.matchmaking.profile.state import Profile, alarm, evolve
from runebus_domain.matchmaking.terms import Games


def decide(
    games: Games, has_albums: bool, has_items: bool, profile: Profile, command: Any, context: Context
) -> list[Event] | Refusal:
    if isinstance(command, messages.SetAccountStatus):
        return status.set_status(profile, command.status)
    if isinstance(command, messages.CreateParty | messages.JoinParty):
        return status.why_barred(profile) or parties.request(profile, command, context)
    if isinstance(command, messages.LeaveParty):
        return parties.leave(profile) or parties.NO_PARTY
    if isinstance(command, messages.NoteMembership):
        return parties.note(profile, command)
    if isinstance(command, messages.WithdrawInvitation):
        return invitations.withdraw(profile)
    if isinstance(command, messages.NoteGuest):
        return invitations.note_guest(profile, command)
    if isinstance(command, messages.NoteBlock):
        return blocks.note(profile, command)
    if isinstance(command, messages.NoteMeetings):
        return tickets.note_meetings(profile, command, context)
    if isinstance(command, messages.NoteEquipment):
        return [messages.EquipmentNoted(command.slot, command.item)]
    if isinstance(command, messages.DeclineRematch):
        return results.decline_rematch(profile, command)
    events = _decide(games, has_albums, profile, command, context)
    if isinstance(events, Refusal):
        return events
    if profile.equipped and isinstance(command, messages.ClaimTicket | OfferSeat):
        slots = slots_asked(games, profile, command) if has_items else ()
        events = [with_brought(event, profile.equipped, slots, context) for event in events]
    events = events if profile.status == "active" else status.kept_out(profile, events)
    return invitations.ended_with_ticket(profile, events)


def _decide(
    games: Games, has_albums: bool, profile: Profile, command: Any, context: Context
) -> list[Event] | Refusal:
    match command:
        case messages.KeepTicket():
            return tickets.keep(profile, context)
        case messages.CancelTicket():
            return tickets.cancel(profile, command)
        case Wake():
            return tickets.expire(profile, command, context)
        case messages.ClaimTicket():
            return tickets.claim(profile, command)
        case messages.ReturnTicket():
            return tickets.give_back(profile, command, context)
        case messages.SeatPlayer():
            return tickets.seat(profile, command, context)
        case OfferSeat():
            return assignments.answer_offer(profile, has_albums, command, context)
        case AssignMatch():
            return assignments.assign(profile, command, context)
        case messages.RecordResult():
            return results.record(games, profile, command, context)
        case messages.VoidResult():
            return results.void(games, profile, command, context)
        case messages.NoteRematch():
            return results.note_rematch(profile, command)
        case messages.CountDeeds():
            return results.count_deeds(profile, command, context)
        case messages.ConfirmAccount():
            return [messages.AccountConfirmed(command.named)]
    return status.why_barred(profile) or requests.request(games, has_albums, profile, command, context)


def profile_decider(
    games: Games, *, has_albums: bool = True, has_items: bool = True, has_seasons: bool = False
) -> OwnedDecider[Profile]:
    return OwnedDecider(
        kind=messages.KIND,
        initial=Profile(),
        commands=messages.COMMANDS,
        events=messages.EVENTS,
        decide=partial(
            seasons.decide_in_season, games, has_seasons, partial(decide, games, has_albums, has_items)
        ),
        evolve=evolve,
        alarm=alarm,
        may_rest=lambda profile: not (profile.open or profile.playing or profile.party or profile.invitation),
        earlier=lambda: (
            profile_decider(each, has_albums=has_albums, has_items=has_items, has_seasons=has_seasons)
            for each in earlier_games(games)
        ),
    )


# For readers: folding a profile needs no game.
PROFILE = profile_decider({})
