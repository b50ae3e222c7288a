"""Ends a challenge, or an invitation to a party, once its code has been used or no longer works."""

from runebus.extension import Record, SendCommand, Watcher, events_in
from runebus.features.social.friends import read_contacts
from runebus_contracts import matchmaking, social
from runebus_contracts.errors import Refusal
from runebus_contracts.matchmaking_lobbies import TicketsPaired, invitation_of
from runebus_contracts.players import owner_of, stream_of
from runebus_domain.social.invitations import end_all

EVENTS = (
    matchmaking.InvitationEnded,
    matchmaking.PartyJoined,
    matchmaking.PartyLeft,
    matchmaking.TicketMatched,
)


class EndedInvitations(Watcher):
    """It looks before it sends, so that players who invite no friend get no command."""

    async def on_records(self, records: list[Record]) -> None:
        for record in records:
            player = owner_of(record.stream)
            if ends := await self._ends(player, record):
                stream, cause = stream_of(player, social.KIND), f"{record.stream}@{record.version}"
                commands = [SendCommand(stream, end, f"{cause}:{end.code}") for end in ends]
                await self.store.answer(social.SERVICE, record, commands)

    async def _ends(self, player: str, record: Record) -> list[social.EndInvitations]:
        ends, has_private_match = [], False
        for event in events_in(record, *EVENTS):
            match event:
                case matchmaking.TicketMatched():
                    has_private_match = event.terms.mode == "private"
                case matchmaking.InvitationEnded(stream) | matchmaking.PartyLeft(stream):
                    ends.append(social.EndInvitations(stream.rpartition(".")[2], sent=True))
                case matchmaking.PartyJoined(stream):
                    ends.append(social.EndInvitations(stream.rpartition(".")[2], sent=False))
        if not (ends or has_private_match):
            return []
        contacts = await read_contacts(self.store, player)
        if has_private_match:
            for code in sorted({each.code for each in contacts.sent if each.to == "match"}):
                if await self.store.latest(invitation_of(code), TicketsPaired):
                    ends.append(social.EndInvitations(code, sent=True))
        return [end for end in ends if not isinstance(end_all(contacts, end), Refusal)]
