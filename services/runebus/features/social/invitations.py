"""Ends a challenge, or an invitation to a party, once its code has been used or no longer works."""

from runebus.extension import Record, SendCommand, Watcher, events_in
from runebus.features.social.friends import read_contacts
from runebus_contracts import matchmaking, social
from runebus_contracts.matchmaking_lobbies import TicketsPaired, invitation_of
from runebus_contracts.players import owner_of, stream_of
from runebus_domain.social.invitations import with_code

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
            if codes := await self._ended_codes(player, record):
                stream, cause = stream_of(player, social.KIND), f"{record.stream}@{record.version}"
                ends = [SendCommand(stream, social.EndInvitations(code), f"{cause}:{code}") for code in codes]
                await self.store.answer(social.SERVICE, record, ends)

    async def _ended_codes(self, player: str, record: Record) -> list[str]:
        ended, has_private_match = [], False
        for event in events_in(record, *EVENTS):
            match event:
                case matchmaking.TicketMatched():
                    has_private_match = event.terms.mode == "private"
                case (
                    matchmaking.InvitationEnded(stream)
                    | matchmaking.PartyJoined(stream)
                    | matchmaking.PartyLeft(stream)
                ):
                    ended.append(stream.rpartition(".")[2])
        if not (ended or has_private_match):
            return []
        contacts = await read_contacts(self.store, player)
        if has_private_match:
            challenges = sorted({each.code for each in contacts.sent if each.to == "match"})
            ended += [
                code for code in challenges if await self.store.latest(invitation_of(code), TicketsPaired)
            ]
        return [code for code in ended if with_code(contacts, code)]
