"""Makes a subscription's deltas whole again."""

from typing import Any

import msgspec
from jsonpatch import apply_patch

from runebus_contracts.gateway import NEVER_IN_PARTS


class Deltas:
    """Give it each of one subscription's updates, in order."""

    def __init__(self) -> None:
        self._view: Any = None
        self._parts: dict[str, Any] = {}

    def whole(self, text: bytes) -> bytes:
        """As text, so that nothing which a caller changes is what the next patch applies to."""
        update = msgspec.json.decode(text)
        if "patch" in update:
            update["view"] = apply_patch(self._view, update.pop("patch"), in_place=True)
        if "parts_patch" in update:
            update |= apply_patch(self._parts, update.pop("parts_patch"), in_place=True)
        self._view = update.get("view")
        self._parts = {name: value for name, value in update.items() if name not in NEVER_IN_PARTS}
        return msgspec.json.encode(update)
