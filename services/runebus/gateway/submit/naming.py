"""What a service sends when it hears that a player is no guest."""

from collections.abc import Iterator

import msgspec

from runebus.host.deployment import Deployment
from runebus_contracts.accounts import Announcement
from runebus_contracts.gateway_http import CommandRequest


def naming_commands(deployment: Deployment, player: str, stream: str) -> Iterator[tuple[str, CommandRequest]]:
    """Those for `stream`, each with its sender.

    The service sends them too, so only those with an id of their own are safe to send from here.
    """
    kind = stream.partition(".")[0]
    for service in deployment.services.values():
        if service.accounts is not None and any(each.kind == kind for each in service.aggregates):
            for send in service.accounts(Announcement(player, "named")):
                if send.id is not None and send.stream == stream:
                    request = CommandRequest(send.id, stream, msgspec.to_builtins(send.command))
                    yield send.actor or f"service.{service.name}", request
