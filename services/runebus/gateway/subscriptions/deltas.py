"""Turns an update into a delta. It is given only what one viewer is sent, so a delta can tell no more."""

from functools import lru_cache

import msgspec
from msgspec import Raw

from runebus.gateway.subscriptions.json_patch import patch_between
from runebus_contracts.gateway import NEVER_IN_PARTS

# A stream's viewers are all served in one go, so the caches need hold only one version's audiences.
AUDIENCES = 32

_encode = msgspec.json.Encoder().encode
_fields = msgspec.json.Decoder(dict[str, Raw]).decode
# In a game with no secrets, every audience has the same view.
_view_patch = lru_cache(AUDIENCES)(patch_between)


@lru_cache(AUDIENCES)
def delta(before: bytes, update: bytes, of_view: bool, of_parts: bool) -> bytes:
    """`update`, for a viewer who was last sent `before`. Both are whole."""
    old, new = _fields(before), _fields(update)
    sent: dict[str, Raw] = new
    if of_parts and (parts := _parts(new)) and (patch := patch_between(_encode(_parts(old)), _encode(parts))):
        sent = {name: value for name, value in new.items() if name in NEVER_IN_PARTS}
        sent["parts_patch"] = Raw(patch)
    has_views = of_view and "view" in old and "view" in new
    if has_views and (patch := _view_patch(bytes(old["view"]), bytes(new["view"]))):
        del sent["view"]
        sent["patch"] = Raw(patch)
    return _encode(sent)


def _parts(update: dict[str, Raw]) -> dict[str, Raw]:
    return {name: value for name, value in update.items() if name not in NEVER_IN_PARTS}
