"""An immutable sorted set of bytes: a B-tree in which a change copies one path and shares the rest."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import TypeAlias

# A node splits at twice this. One that empties is dropped, and none is merged: a queue soon drains.
# Each level costs a call, and at this width three levels hold 100,000 keys.
WIDTH = 48

# A leaf has its keys and no children. A branch has, for each child, a key that none in it exceeds.
_Node: TypeAlias = tuple[tuple[bytes, ...], tuple["_Node", ...]]

_EMPTY: _Node = ((), ())


class Ordered:
    __slots__ = ("_root",)

    def __init__(self, root: _Node = _EMPTY) -> None:
        self._root = root

    @classmethod
    def of(cls, keys: Iterable[bytes]) -> "Ordered":
        node: _Node = (tuple(sorted(keys)), ())
        while len(node[0]) > WIDTH:
            node = _branch(_split(node))
        return cls(node)

    def __iter__(self) -> Iterator[bytes]:
        return _above(self._root, b"")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ordered) and list(self) == list(other)

    def last(self) -> bytes:
        keys, children = self._root
        while children:
            keys, children = children[-1]
        return keys[-1]

    def add(self, key: bytes) -> "Ordered":
        nodes = _add(self._root, key)
        return Ordered(nodes[0] if len(nodes) == 1 else _branch(nodes))

    def remove(self, key: bytes) -> "Ordered":
        root = _remove(self._root, key)
        return Ordered(root[1][0] if len(root[1]) == 1 else root)

    def above(self, key: bytes) -> Iterator[bytes]:
        """The keys from `key` upwards."""
        return _above(self._root, key)

    def below(self, key: bytes) -> Iterator[bytes]:
        """The keys under `key`, downwards."""
        return _below(self._root, key)


def _branch(children: tuple[_Node, ...]) -> _Node:
    return tuple(keys[-1] for keys, _ in children), children


def _split(node: _Node) -> tuple[_Node, ...]:
    keys, children = node
    return tuple((keys[at : at + WIDTH], children[at : at + WIDTH]) for at in range(0, len(keys), WIDTH))


def _add(node: _Node, key: bytes) -> tuple[_Node, ...]:
    keys, children = node
    at = bisect_left(keys, key)
    if children:
        at = min(at, len(children) - 1)
        bounds, grown = _branch(_add(children[at], key))
        node = keys[:at] + bounds + keys[at + 1 :], children[:at] + grown + children[at + 1 :]
    else:
        node = (*keys[:at], key, *keys[at:]), ()
    return (node,) if len(node[0]) < 2 * WIDTH else _split(node)


def _remove(node: _Node, key: bytes) -> _Node:
    keys, children = node
    at = bisect_left(keys, key)
    if at == len(keys) or (not children and keys[at] != key):
        raise KeyError(key)
    if children and (child := _remove(children[at], key))[0]:
        return keys, (*children[:at], child, *children[at + 1 :])
    return keys[:at] + keys[at + 1 :], children[:at] + children[at + 1 :]


def _above(node: _Node, key: bytes) -> Iterator[bytes]:
    keys, children = node
    at = bisect_left(keys, key)
    if not children:
        yield from keys[at:]
    for child in children[at:]:
        yield from _above(child, key)


def _below(node: _Node, key: bytes) -> Iterator[bytes]:
    keys, children = node
    at = bisect_left(keys, key)
    if not children:
        yield from reversed(keys[:at])
    for child in reversed(children[: at + 1]):
        yield from _below(child, key)
