"""The ledger's part in the simulator. The other services' scenes are what move runes."""

from typing import Any

from runebus.testing import Scenes
from runebus_contracts import ledger
from runebus_contracts.messages import Event


def _variant(event: Event, state: Any) -> str:
    match event:
        case ledger.Movement():
            return event.purpose
        case ledger.HoldDeclined():
            return event.code
    return ""


SCENES = Scenes(open_figures=["runes_in_escrow", "runes_held"], variant=_variant)
