"""Whether a site that hides some games has a use for a part of the economy."""

from collections.abc import Mapping

from runebus.host.content.project import project_folder
from runebus_domain.kernel.game import AnyGame


def is_in_use(content: str, offered: Mapping[str, AnyGame], files: str = "*") -> bool:
    """The bundled content is made for games with stakes or cards. Any other site must ship its own.

    With `files`, a pattern such as `pots.*`, only those count.
    """
    own = project_folder(content)
    is_shipped = own is not None and (files == "*" or any(own.glob(files)))
    return is_shipped or any(game.stakes or game.collection for game in offered.values())
