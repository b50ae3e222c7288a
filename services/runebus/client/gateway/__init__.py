"""For programs outside the trust boundary, which play through a gateway as one player."""

from runebus.client.errors import OutcomeUnknown, Refused
from runebus.client.gateway.api import GatewayUnavailable
from runebus.client.gateway.client import GatewayClient
from runebus_contracts.gateway import MatchIntro, Outcome, Update
from runebus_contracts.gateway_http import Login

__all__ = [
    "GatewayClient",
    "GatewayUnavailable",
    "Login",
    "MatchIntro",
    "Outcome",
    "OutcomeUnknown",
    "Refused",
    "Update",
]
