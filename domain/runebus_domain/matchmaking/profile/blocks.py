"""A profile keeps whom its player has blocked, so that their wish for a rematch never shows."""

from collections.abc import Iterator

from runebus_contracts import matchmaking as messages
from runebus_contracts import social
from runebus_contracts.messages import Event
from runebus_contracts.players import owner_of, stream_of
from runebus_contracts.record import Record
from runebus_domain.kernel import SendCommand, events_in
from runebus_domain.matchmaking.profile import invitations
from runebus_domain.matchmaking.profile.state import Profile

EVENTS = (social.PlayerBlocked, social.PlayerUnblocked)


def from_social(record: Record) -> Iterator[SendCommand]:
    profile = stream_of(owner_of(record.stream), messages.KIND)
    for event in events_in(record, *EVENTS):
        match event:
            case social.PlayerBlocked(player, challenge):
                yield SendCommand(profile, messages.NoteBlock(player, True, challenge))
            case social.PlayerUnblocked(player):
                yield SendCommand(profile, messages.NoteBlock(player, False))


def note(profile: Profile, command: messages.NoteBlock) -> list[Event]:
    party = profile.party.party if profile.party else None
    events: list[Event] = [messages.BlockNoted(command.player, command.blocked, party)]
    if not command.blocked:
        return events
    events += [
        messages.RematchNoted(seating.match, command.player, wanted=False)
        for seating in (*profile.playing.values(), *profile.recent.values())
        if command.player in seating.rematch_wanted_by
    ]
    if profile.invitation is not None and profile.invitation.code == command.invitation:
        # It is refused once the match is being set up.
        withdrawn = invitations.withdraw(profile)
        events += withdrawn if isinstance(withdrawn, list) else []
    return events
