"""What accounts announce, for any service to hear. An announcement holds nothing personal."""

from typing import Literal

from msgspec import Struct

Status = Literal["active", "suspended", "erased"]
Change = Literal["named", "suspended", "reinstated", "erased"]

# A player's first `named` reaches a stream under this sender and id, whoever passes it on, and so only once.
SENDER = "service.gateway"
NAMED_ID = "account-named"


class Announcement(Struct, frozen=True):
    """`named` means that the player is no guest. The same change may be announced twice."""

    actor: str
    change: Change
