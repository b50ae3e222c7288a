"""The rules of matchmaking: profiles and their tickets, lobbies, parties, pairings and achievements."""

from runebus_domain.matchmaking.lobby.invitation import INVITATION, Invitation, InvitationView
from runebus_domain.matchmaking.lobby.invitation import redact as redact_invitation
from runebus_domain.matchmaking.lobby.invitation import view as invitation_view
from runebus_domain.matchmaking.lobby.queue import QUEUE
from runebus_domain.matchmaking.pairing.decider import PAIRING, pairing_decider
from runebus_domain.matchmaking.party.check import Parties
from runebus_domain.matchmaking.party.decider import PARTY
from runebus_domain.matchmaking.party.viewer import PartyView
from runebus_domain.matchmaking.party.viewer import redact as redact_party
from runebus_domain.matchmaking.party.viewer import view as party_view
from runebus_domain.matchmaking.payouts import Payouts
from runebus_domain.matchmaking.pot_audit import Pots
from runebus_domain.matchmaking.profile.decider import PROFILE, profile_decider
from runebus_domain.matchmaking.profile.state import Profile
from runebus_domain.matchmaking.profile.viewer import (
    ProfileView,
    PublicProfile,
    public_view,
    redact,
    view,
    view_in_season,
)
from runebus_domain.matchmaking.settlements import Settlements
from runebus_domain.matchmaking.terms import CONTENT, NAME, arenas_of

__all__ = [
    "CONTENT",
    "INVITATION",
    "NAME",
    "PAIRING",
    "PARTY",
    "PROFILE",
    "QUEUE",
    "Invitation",
    "InvitationView",
    "Parties",
    "PartyView",
    "Payouts",
    "Pots",
    "Profile",
    "ProfileView",
    "PublicProfile",
    "Settlements",
    "arenas_of",
    "invitation_view",
    "pairing_decider",
    "party_view",
    "profile_decider",
    "public_view",
    "redact",
    "redact_invitation",
    "redact_party",
    "view",
    "view_in_season",
]
