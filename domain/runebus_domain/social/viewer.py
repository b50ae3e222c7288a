"""What a player sees of their own contacts."""

from collections.abc import Collection

from msgspec.structs import replace

from runebus_contracts import social as messages
from runebus_contracts.messages import Event
from runebus_domain.social.state import Contacts


def view(contacts: Contacts, now: int, hidden_games: Collection[str] = ()) -> messages.SocialView:
    sent, received = (
        tuple(each for each in invitations if each.until > now and each.game not in hidden_games)
        for invitations in (contacts.sent, contacts.received)
    )
    silence = contacts.silence_at(now)
    ends = [each.until for each in (*sent, *received)] + ([silence.until] if silence else [])
    return messages.SocialView(
        contacts.friends,
        contacts.requests_sent,
        contacts.requests_received,
        contacts.blocked,
        contacts.muted,
        sent,
        received,
        silence,
        min(ends, default=None),
    )


def redact(event: Event) -> Event:
    """The player reads why they were silenced, but not by whom, nor on whose report."""
    match event:
        case messages.PlayerSilenced():
            return replace(event, by="operator", report=None)
        case messages.SilenceLifted():
            return replace(event, by="operator")
    return event
