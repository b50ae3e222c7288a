"""Whether a site that hides some games has a use for a part of the economy."""

from collections.abc import Mapping

from runebus.host.content.project import project_folder
from runebus_domain.kernel.game import AnyGame


def is_in_use(content: str, offered: Mapping[str, AnyGame]) -> bool:
    """The bundled content is made for games with stakes or cards. Any other site must ship its own."""
    return project_folder(content) is not None or any(
        game.stakes or game.collection for game in offered.values()
    )
