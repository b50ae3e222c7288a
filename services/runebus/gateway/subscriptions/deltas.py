"""Turns an update into a delta. It is given only what one viewer is sent, so a delta can tell no more."""

from functools import lru_cache

import msgspec
from msgspec import Raw

from runebus.gateway.subscriptions.json_patch import patch_between, patch_of_members
from runebus.gateway.subscriptions.visibility import Visibility
from runebus_contracts.gateway import NEVER_IN_PARTS, Update

# A stream's viewers are all served in one go, so the cache need hold only one version's audiences.
AUDIENCES = 32

_REST = ["type", *(name for name in Update.__struct_fields__ if name in NEVER_IN_PARTS)]
_encode = msgspec.json.Encoder().encode
_fields = msgspec.json.Decoder(dict[str, Raw]).decode
# In a game with no secrets, every audience has the same view.
_view_patch = lru_cache(AUDIENCES)(patch_between)


class SplitUpdate(msgspec.Struct, eq=False, gc=False):
    """A whole update, as its `parts` and the `rest`. The next delta is made from it too."""

    parts: dict[str, Raw]
    rest: dict[str, Raw]
    view: bytes


@lru_cache(AUDIENCES)
def split(update: bytes) -> SplitUpdate:
    parts = _fields(update)
    rest = {name: parts.pop(name) for name in _REST if name in parts}
    return SplitUpdate(parts, rest, bytes(rest.get("view", b"")))


class Form(msgspec.Struct, frozen=True, eq=False):
    """How a subscription wants its updates. All with one form and one last update get the same text."""

    visibility: Visibility
    subscription: int
    of_view: bool
    of_parts: bool

    def after(self, before: SplitUpdate | None, update: bytes) -> tuple[SplitUpdate | None, bytes]:
        """What to give as `before` next time, and the text for `update`."""
        whole = split(update) if self.of_view or self.of_parts else None
        if before is None or whole is None:
            return whole, b'%b,"subscription":%d}' % (update[:-1], self.subscription)
        sent: dict[str, object] = {**whole.rest, "subscription": self.subscription}
        patch = patch_of_members(before.parts, whole.parts) if self.of_parts and whole.parts else None
        if patch is None:
            sent |= whole.parts
        else:
            sent["parts_patch"] = Raw(patch)
        if self.of_view and before.view and whole.view and (patch := _view_patch(before.view, whole.view)):
            del sent["view"]
            sent["patch"] = Raw(patch)
        return whole, _encode(sent)


# Most of a crowd count their subscriptions alike, and so share one.
form_of = lru_cache(1_024)(Form)
