"""The rules of matchmaking: profiles and their tickets, queues, invitations, pairings and achievements."""

from runebus_domain.matchmaking.lobby.invitation import INVITATION, Invitation, InvitationView
from runebus_domain.matchmaking.lobby.invitation import redact as redact_invitation
from runebus_domain.matchmaking.lobby.invitation import view as invitation_view
from runebus_domain.matchmaking.lobby.queue import QUEUE
from runebus_domain.matchmaking.pairing.decider import PAIRING, pairing_decider
from runebus_domain.matchmaking.payouts import Payouts
from runebus_domain.matchmaking.profile.decider import PROFILE, profile_decider
from runebus_domain.matchmaking.profile.state import Profile
from runebus_domain.matchmaking.profile.viewer import ProfileView, PublicProfile, public_view, redact, view
from runebus_domain.matchmaking.settlements import Settlements
from runebus_domain.matchmaking.terms import CONTENT, NAME, arenas_of, content_folders

__all__ = [
    "CONTENT",
    "INVITATION",
    "NAME",
    "PAIRING",
    "PROFILE",
    "QUEUE",
    "Invitation",
    "InvitationView",
    "Payouts",
    "Profile",
    "ProfileView",
    "PublicProfile",
    "Settlements",
    "arenas_of",
    "content_folders",
    "invitation_view",
    "pairing_decider",
    "profile_decider",
    "public_view",
    "redact",
    "redact_invitation",
    "view",
]
