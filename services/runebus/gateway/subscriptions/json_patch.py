"""Makes an RFC 6902 patch from two JSON texts.

It compares texts, and opens only the values whose texts differ. jsonpatch's `make_patch` walks all of both
documents in Python, which is too slow for each move. A path is kept as it is written in a JSON string.
"""

from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec import Raw

# A value that is this short, or this deep, is replaced whole.
SHORT_BYTES = 40
MAX_DEPTH = 12

# Libraries refuse or misread paths with these keys, so their object is replaced whole.
_AWKWARD_KEYS = frozenset(["__proto__", "constructor", "prototype", "-"])
_ADD = b'{"op":"add","path":"%b","value":%b}'
_ADD_ITEM = b'{"op":"add","path":"%b/%d","value":%b}'
_REMOVE = b'{"op":"remove","path":"%b"}'
_REMOVE_ITEM = b'{"op":"remove","path":"%b/%d"}'
_REPLACE = b'{"op":"replace","path":"%b","value":%b}'

_members = msgspec.json.Decoder(dict[str, Raw]).decode
_items = msgspec.json.Decoder(list[Raw]).decode


def patch_between(before: bytes, after: bytes) -> bytes | None:
    """None if it would be no shorter than `after`. Applying it keeps the order of each object's keys."""
    return _as_patch(b"" if before == after else _within(before, after, b"", len(after) - len(b"[]")))


def patch_of_members(old: dict[str, Raw], new: dict[str, Raw]) -> bytes | None:
    """The same, for two objects that are open already."""
    operations = _member_changes(old, new, b"")
    is_long = operations and len(operations) >= sum(map(len, new.values())) + sum(map(len, new))
    return None if is_long else _as_patch(operations)


def _as_patch(operations: bytes | None) -> bytes | None:
    return None if operations is None else b"[%b]" % operations


def _change(before: bytes | Raw, after: bytes | Raw, path: bytes) -> bytes:
    whole = _REPLACE % (path, after)
    if len(after) <= SHORT_BYTES or path.count(b"/") >= MAX_DEPTH:
        return whole
    return _within(bytes(before), bytes(after), path, len(whole)) or whole


def _within(before: bytes, after: bytes, path: bytes, room: int) -> bytes | None:
    """The operations on an object's members or an array's items, if they take fewer than `room` bytes."""
    brackets = before[:1] + after[:1]
    if brackets == b"{{":
        operations = _member_changes(_members(before), _members(after), path)
        return None if operations is None or len(operations) >= room else operations
    if brackets != b"[[":
        return None
    was, now = _items(before), _items(after)
    # Removing so many items would cost more than there is room for, or adding them more than the old save.
    growth = len(now) - len(was)
    if -growth * len(_REMOVE_ITEM) > room or growth * len(_ADD) > len(before) + room - len(after):
        return None
    changes = []
    for change in _item_changes([*map(bytes, was)], [*map(bytes, now)], path):
        if (room := room - len(change) - 1) < 0:
            return None
        changes.append(change)
    return b",".join(changes)


def _member_changes(old: dict[str, Raw], new: dict[str, Raw], path: bytes) -> bytes | None:
    """None if no patch can give the new order of keys, since a key that is added goes to the end."""
    keys, removed = [*new], []
    if not _AWKWARD_KEYS.isdisjoint(keys):
        return None
    if keys != [*old]:
        kept = [key for key in old if key in new]
        if keys[: len(kept)] != kept or not _AWKWARD_KEYS.isdisjoint(old):
            return None
        removed = [_REMOVE % (path + _step(key)) for key in old if key not in new]
    changes = []
    for key, value in new.items():
        if (was := old.get(key)) is None:
            changes.append(_ADD % (path + _step(key), value))
        elif was != value:
            changes.append(_change(was, value, path + _step(key)))
    return b",".join(changes + removed)


def _item_changes(old: list[bytes], new: list[bytes], path: bytes) -> Iterator[bytes]:
    """One pass. An item that the other array has somewhere is kept, so that a gap doesn't shift the rest."""
    in_old, in_new = set(old), set(new)
    # As in a list of moves. In a row of a board, an equal item elsewhere means nothing.
    are_distinct = len(in_old) == len(old) and len(in_new) == len(new)
    read = place = 0
    old_count, new_count = len(old), len(new)
    while read < old_count and place < new_count:
        was, item = old[read], new[place]
        if was != item:
            surplus, is_kept = (old_count - read) - (new_count - place), was in in_new
            if are_distinct and is_kept != (item in in_old):
                surplus = -1 if is_kept else 1
            if item in in_old and (surplus > 0 or (not is_kept and item in old[read + 1 : read + 2])):
                yield _REMOVE_ITEM % (path, place)
                read += 1
                continue
            if surplus < 0 and is_kept:
                yield _ADD_ITEM % (path, place, item)
                place += 1
                continue
            yield _change(was, item, b"%b/%d" % (path, place))
        read, place = read + 1, place + 1
    for _ in range(read, old_count):
        yield _REMOVE_ITEM % (path, place)
    for index in range(place, new_count):
        yield _ADD_ITEM % (path, index, new[index])


@lru_cache(maxsize=4_096)
def _step(key: str) -> bytes:
    return b"/" + msgspec.json.encode(key.replace("~", "~0").replace("/", "~1"))[1:-1]
