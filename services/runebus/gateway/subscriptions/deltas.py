"""Turns an update into a delta. It is given only what one viewer is sent, so a delta can tell no more."""

from functools import lru_cache

import msgspec
from msgspec import Raw

from runebus.gateway.subscriptions.json_patch import patch_between, patch_of_members
from runebus_contracts.gateway import NEVER_IN_PARTS

# A stream's viewers are all served in one go, so the caches need hold only one version's audiences.
AUDIENCES = 32

_encode = msgspec.json.Encoder().encode
_fields = msgspec.json.Decoder(dict[str, Raw]).decode
# In a game with no secrets, every audience has the same view.
_view_patch = lru_cache(AUDIENCES)(patch_between)


class SplitUpdate(msgspec.Struct, eq=False, gc=False):
    """A whole update, as its `parts` and the `rest`. The next delta is made from it too."""

    parts: dict[str, Raw]
    rest: dict[str, Raw]


@lru_cache(AUDIENCES)
def split(update: bytes) -> SplitUpdate:
    parts = _fields(update)
    return SplitUpdate(parts, {name: parts.pop(name) for name in [*parts] if name in NEVER_IN_PARTS})


@lru_cache(AUDIENCES)
def delta(
    before: SplitUpdate, update: SplitUpdate, of_view: bool, of_parts: bool, subscription: int
) -> bytes:
    """`update`, for a viewer who was last sent `before`. Most of a crowd count their subscriptions alike."""
    sent: dict[str, object] = {**update.rest, "subscription": subscription}
    patch = patch_of_members(before.parts, update.parts) if of_parts and update.parts else None
    sent |= update.parts if patch is None else {"parts_patch": Raw(patch)}
    has_views = of_view and "view" in before.rest and "view" in update.rest
    if has_views and (patch := _view_patch(bytes(before.rest["view"]), bytes(update.rest["view"]))):
        del sent["view"]
        sent["patch"] = Raw(patch)
    return _encode(sent)
