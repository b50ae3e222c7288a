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
    room = sum(map(len, new.values())) + sum(map(len, new))
    return _as_patch(_joined(_member_changes(old, new, b""), room)) if _can_patch(old, new) else None


def _as_patch(operations: bytes | None) -> bytes | None:
    return None if operations is None else b"[%b]" % operations


def _change(before: bytes, after: bytes, path: bytes) -> bytes:
    whole = _REPLACE % (path, after)
    if len(after) <= SHORT_BYTES or path.count(b"/") >= MAX_DEPTH:
        return whole
    return _within(before, after, path, len(whole)) or whole


def _within(before: bytes, after: bytes, path: bytes, room: int) -> bytes | None:
    """The operations on an object's members or an array's items, if they take fewer than `room` bytes."""
    brackets = before[:1] + after[:1]
    if brackets == b"[[":
        was, now = _items(before), _items(after)
        # Adding so many items would cost more than the old ones can save.
        if (len(now) - len(was)) * len(_ADD) > len(before) + room - len(after):
            return None
        return _joined(_item_changes([*map(bytes, was)], [*map(bytes, now)], path), room)
    if brackets == b"{{" and _can_patch(old := _members(before), new := _members(after)):
        return _joined(_member_changes(old, new, path), room)
    return None


def _joined(changes: Iterator[bytes], room: int) -> bytes | None:
    operations = []
    for operation in changes:
        if (room := room - len(operation) - 1) < 0:
            return None
        operations.append(operation)
    return b",".join(operations)


def _can_patch(old: dict[str, Raw], new: dict[str, Raw]) -> bool:
    """A new key goes to the end, so no patch can give any other order."""
    keys = [*new]
    if not _AWKWARD_KEYS.isdisjoint(keys):
        return False
    return keys == [*old] or (
        _AWKWARD_KEYS.isdisjoint(old) and keys[: len(kept := [key for key in old if key in new])] == kept
    )


def _member_changes(old: dict[str, Raw], new: dict[str, Raw], path: bytes) -> Iterator[bytes]:
    kept = len(new)
    for key, value in new.items():
        if (was := old.get(key)) is None:
            kept -= 1
            yield _ADD % (path + _step(key), value)
        elif was != value:
            yield _change(bytes(was), bytes(value), path + _step(key))
    if kept < len(old):
        yield from [_REMOVE % (path + _step(key)) for key in old if key not in new]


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
