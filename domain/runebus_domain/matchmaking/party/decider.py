"""Who is in a party, and who leads it."""

from runebus_contracts import matchmaking_parties as messages
from runebus_contracts.clock import Wake
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.ids import is_operator, is_service
from runebus_contracts.matchmaking_lobbies import EnterTicket, WithdrawTicket
from runebus_contracts.matchmaking_tickets import MatchmakingCode
from runebus_contracts.messages import Command, Event, PlayerCommand
from runebus_domain.kernel import AggregateDecider, Context
from runebus_domain.matchmaking.party import searching
from runebus_domain.matchmaking.party.state import Party, alarm, evolve
from runebus_domain.matchmaking.trusted import STALE_ALARM

LEFT = Refusal(MatchmakingCode.LEFT_PARTY, "you left the party")
_REMOVED = Refusal(MatchmakingCode.REMOVED_FROM_PARTY, "the leader removed you from the party")
_EXPIRED = Refusal(
    MatchmakingCode.PARTY_EXPIRED, f"the party ended after {messages.IDLE_SECONDS // 3600} idle hours"
)


def decide(party: Party, command: Command, context: Context) -> list[Event] | Refusal:
    if refusal := _why_forbidden(party, command, context.actor):
        return refusal
    if isinstance(command, Wake):
        if command.due != alarm(party):
            return STALE_ALARM
        return [_left(party, player, _EXPIRED) for player in party.members]
    if isinstance(command, messages.KeepOut) and command.member in party.members:
        return [messages.KeptOut(command.member, command.player, command.blocked)]
    events = _decide(party, command, context)
    if isinstance(events, Refusal):
        return events
    return [*events, messages.PartyKept(context.at + messages.IDLE_SECONDS * 1000)]


def _why_forbidden(party: Party, command: Command, actor: str) -> Refusal | None:
    if is_operator(actor) or is_service(actor):
        return None
    if not isinstance(command, PlayerCommand):
        return Refusal(Code.FORBIDDEN, "only a service or an operator may send that to a party")
    if actor not in party.members:
        return Refusal(MatchmakingCode.NO_PARTY, "you aren't in that party")
    return (
        None if actor == party.leader else Refusal(MatchmakingCode.NOT_LEADER, "only the leader may do that")
    )


def _decide(party: Party, command: Command, context: Context) -> list[Event] | Refusal:
    match command:
        case messages.AddMember():
            return _add(party, command)
        case EnterTicket():
            return searching.enter(party, command.ticket, context)
        case WithdrawTicket():
            return searching.withdraw(party, command)
        case messages.FollowQueue():
            return searching.follow_queue(party, context)
        case messages.NoteMatch():
            return searching.note_match(party, command)
        case messages.DropMember(player, entry) if party.members.get(player) == entry:
            return _without(party, player, LEFT)
        case messages.RemoveMember(player) if player in party.members:
            return _without(party, player, LEFT if player == context.actor else _REMOVED)
        case messages.PassLead(player) if player in party.members:
            return [messages.LeaderChosen(player)]
    return Refusal(MatchmakingCode.NO_PARTY, "that player isn't in the party")


def _add(party: Party, command: messages.AddMember) -> list[Event] | Refusal:
    joined = messages.MemberJoined(command.player, command.entry)
    if command.founds and party.leader is None:
        return [joined, messages.LeaderChosen(command.player)]
    # A blocked player isn't told that they are.
    if not party.members or any((member, command.player) in party.blocks for member in party.members):
        return Refusal(MatchmakingCode.UNKNOWN_PARTY, "no party has that code, or it has ended")
    if command.player in party.removed:
        return _REMOVED
    if len(party.members) >= messages.MAX_MEMBERS:
        return Refusal(MatchmakingCode.PARTY_FULL, f"a party has at most {messages.MAX_MEMBERS} players")
    if party.tickets:
        return Refusal(MatchmakingCode.PARTY_SEARCHING, "the party is searching for a match; try again later")
    return [joined]


def _without(party: Party, player: str, why: Refusal) -> list[Event]:
    events = [*searching.stop(party, "a member has left your party"), _left(party, player, why)]
    heir = next((other for other in party.members if other != player), None)
    return [*events, messages.LeaderChosen(heir)] if heir and player == party.leader else events


def _left(party: Party, player: str, why: Refusal) -> Event:
    return messages.MemberLeft(player, party.members[player], why.code, why.message)


PARTY = AggregateDecider(
    kind=messages.KIND,
    initial=Party(),
    commands=messages.COMMANDS,
    events=messages.EVENTS,
    decide=decide,
    evolve=evolve,
    alarm=alarm,
    has_ended=lambda party: not party.members,
)
