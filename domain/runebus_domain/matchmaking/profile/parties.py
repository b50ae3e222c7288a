"""A profile's side of a party. It keeps the player in one at a time, and the party says who gets in."""

from runebus_contracts import matchmaking as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.matchmaking_parties import party_of
from runebus_contracts.matchmaking_tickets import MatchmakingCode
from runebus_contracts.messages import Event
from runebus_domain.kernel import Context
from runebus_domain.matchmaking.party.decider import LEFT
from runebus_domain.matchmaking.profile.codes import new_code, read_code
from runebus_domain.matchmaking.profile.state import Profile

NO_PARTY = Refusal(MatchmakingCode.NO_PARTY, "you aren't in a party")


def request(
    profile: Profile, command: messages.CreateParty | messages.JoinParty, context: Context
) -> list[Event] | Refusal:
    if profile.party is not None:
        return Refusal(MatchmakingCode.IN_PARTY, "you are in a party already; leave that first")
    code = (
        read_code(command.code, "a party") if isinstance(command, messages.JoinParty) else new_code(context)
    )
    if isinstance(code, Refusal):
        return code
    founds = isinstance(command, messages.CreateParty)
    return [messages.PartyRequested(party_of(code), code, context.version + 1, founds)]


def leave(profile: Profile, why: Refusal = LEFT) -> list[Event]:
    if (membership := profile.party) is None:
        return []
    return [messages.PartyLeft(membership.party, membership.entry, why.code, why.message)]


def note(profile: Profile, command: messages.NoteMembership) -> list[Event] | Refusal:
    membership = profile.party
    if membership is None or membership.entry != command.entry:
        return NO_PARTY
    return leave(profile, command.fault) if command.fault else [messages.PartyJoined(membership.party)]
