"""A profile's part in a match that a server starts. It leaves the player's ticket alone."""

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.matchmaking_starts import (
    AssignMatch,
    MatchAssigned,
    OfferSeat,
    SeatAccepted,
    SeatDeclined,
)
from runebus_contracts.matchmaking_tickets import MatchmakingCode
from runebus_contracts.messages import Event
from runebus_contracts.players import owner_of
from runebus_domain.kernel import Context
from runebus_domain.matchmaking.profile.state import Profile
from runebus_domain.matchmaking.profile.status import why_barred
from runebus_domain.matchmaking.time_controls import why_too_many


def answer_offer(profile: Profile, has_albums: bool, offer: OfferSeat, context: Context) -> list[Event]:
    if context.stored:
        # `audit` may run with other services than the offer met.
        has_albums = getattr(context.stored[0], "code", None) != MatchmakingCode.NO_DECKS
    refusal = why_barred(profile) or why_too_many(each.terms for each in profile.playing.values())
    if refusal is None and offer.deck is not None and not has_albums:
        refusal = Refusal(MatchmakingCode.NO_DECKS, "this server keeps no decks")
    if refusal is not None:
        return [SeatDeclined(offer.pairing, refusal.code, refusal.message)]
    return [SeatAccepted(offer.pairing, profile.standing(offer.game).skill(offer.mode))]


def assign(profile: Profile, command: AssignMatch, context: Context) -> list[Event] | Refusal:
    if (player := owner_of(context.stream)) not in command.seats:
        return Refusal(Code.BAD_SEATS, f"{player} has none of those seats")
    if command.match in profile.playing or command.match in profile.recent:
        return Refusal(Code.MATCH_EXISTS, f"{player} has been seated in {command.match} already")
    return [
        MatchAssigned(command.match, command.terms, command.seats, command.seats.index(player), command.stake)
    ]
