"""Makes an RFC 6902 patch from two JSON texts.

It compares texts, and opens only the values whose texts differ. jsonpatch's `make_patch` walks all of both
documents in Python, which is too slow for each move.
"""

from collections.abc import Iterator

import msgspec
from msgspec import Raw

# A value that is this short, or this deep, is replaced whole.
SHORT_BYTES = 40
MAX_DEPTH = 12

# Libraries refuse or misread paths with these keys, so their object is replaced whole.
_AWKWARD_KEYS = frozenset(["__proto__", "constructor", "prototype", "-"])
_ADD = b'{"op":"add","path":%b,"value":%b}'
_REMOVE = b'{"op":"remove","path":%b}'
_REPLACE = b'{"op":"replace","path":%b,"value":%b}'

_encode = msgspec.json.Encoder().encode
_members = msgspec.json.Decoder(dict[str, Raw]).decode
_items = msgspec.json.Decoder(list[Raw]).decode


def patch_between(before: bytes, after: bytes) -> bytes | None:
    """None if it would be no shorter than `after`. Applying it keeps the order of each object's keys."""
    operations = b"" if before == after else _within(before, after, "", len(after) - len(b"[]"))
    return None if operations is None else b"[%b]" % operations


def _change(before: bytes, after: bytes, path: str) -> bytes:
    whole = _REPLACE % (_encode(path), after)
    if len(after) <= SHORT_BYTES or path.count("/") >= MAX_DEPTH:
        return whole
    return _within(before, after, path, len(whole)) or whole


def _within(before: bytes, after: bytes, path: str, room: int) -> bytes | None:
    """The operations on an object's members or an array's items, if they take fewer than `room` bytes."""
    brackets = before[:1] + after[:1]
    if brackets == b"[[":
        changes = _item_changes([*map(bytes, _items(before))], [*map(bytes, _items(after))], path)
    elif brackets == b"{{" and _can_patch(old := _members(before), new := _members(after)):
        changes = _member_changes(old, new, path)
    else:
        return None
    operations = []
    for operation in changes:
        if (room := room - len(operation) - len(b",")) < 0:
            return None
        operations.append(operation)
    return b",".join(operations)


def _can_patch(old: dict[str, Raw], new: dict[str, Raw]) -> bool:
    """A new key goes to the end, so no patch can give any other order."""
    keys = [*new]
    if not (_AWKWARD_KEYS.isdisjoint(old) and _AWKWARD_KEYS.isdisjoint(keys)):
        return False
    return keys == [*old] or keys[: len(kept := [key for key in old if key in new])] == kept


def _member_changes(old: dict[str, Raw], new: dict[str, Raw], path: str) -> Iterator[bytes]:
    for key, value in new.items():
        if (was := old.pop(key, None)) is None:
            yield _ADD % (_encode(_path(path, key)), value)
        elif was != value:
            yield _change(bytes(was), bytes(value), _path(path, key))
    for key in old:
        yield _REMOVE % _encode(_path(path, key))


def _item_changes(old: list[bytes], new: list[bytes], path: str) -> Iterator[bytes]:
    """One pass. An item that the other array has somewhere is kept, so that a gap doesn't shift the rest."""
    in_old, in_new = set(old), set(new)
    read = place = 0
    while read < len(old) and place < len(new):
        was, item = old[read], new[place]
        if was != item:
            surplus = (len(old) - read) - (len(new) - place)
            if item in in_old and (surplus > 0 or (was not in in_new and item in old[read + 1 : read + 2])):
                yield _REMOVE % _encode(f"{path}/{place}")
                read += 1
                continue
            if surplus < 0 and was in in_new:
                yield _ADD % (_encode(f"{path}/{place}"), item)
                place += 1
                continue
            yield _change(was, item, f"{path}/{place}")
        read, place = read + 1, place + 1
    for _ in range(read, len(old)):
        yield _REMOVE % _encode(f"{path}/{place}")
    for index in range(place, len(new)):
        yield _ADD % (_encode(f"{path}/{index}"), new[index])


def _path(parent: str, key: str) -> str:
    return f"{parent}/{key.replace('~', '~0').replace('/', '~1')}"
