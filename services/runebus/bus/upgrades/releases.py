"""Which version of each game and kind a process has, and whether another process has a newer one.

A subject is a service's kind, such as `wallet`, or a game, such as `match tcg`. Its version is its `rules`
and a hash of its messages. Of two versions with the same `rules`, the one that the store saw later is newer.
"""

import hashlib
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import msgspec
from redis.asyncio import Redis

from runebus.bus.clock import store_time
from runebus.errors import RunebusError
from runebus.store.topology import unconfirmed
from runebus_contracts import keys, match
from runebus_domain.kernel.decider import Decider
from runebus_domain.kernel.match_decider import MatchDecider

# By subject.
Versions: TypeAlias = Mapping[str, str]

# A process notes its versions before it works, and announces itself at most this much later.
STARTING_MS = 60_000

_NOTE = """#!lua flags=allow-oom
for i = 2, #ARGV do redis.call('HSETNX', KEYS[1], ARGV[i], ARGV[1]) end
"""


def subject_of_game(name: str) -> str:
    return f"{match.KIND} {name}"


def versions_of(deciders: Iterable[Decider[Any]]) -> Versions:
    versions = {}
    for decider in deciders:
        if isinstance(decider, MatchDecider):
            for name, game in decider.games.items():
                shapes = [game.options, *game.commands, *game.events, *match.COMMANDS, *match.EVENTS]
                older = [each.rules for each in game.earlier], game.takes_over_rules
                versions[subject_of_game(name)] = _version(game.rules, shapes, older, list(game.bots))
        else:
            shapes = [*getattr(decider, "commands", {}).values(), *getattr(decider, "events", ())]
            versions[decider.kind] = _version(decider.rules(decider.initial), shapes)
    return versions


def _version(rules: int, shapes: list[Any], *more: object) -> str:
    schemas = msgspec.json.schema_components(shapes, schema_hook=lambda shape: {"title": shape.__name__})
    encoded = msgspec.json.encode((schemas, more), order="sorted")
    return f"{rules} {hashlib.blake2b(encoded, digest_size=6).hexdigest()}"


class _Peer(msgspec.Struct, frozen=True):
    """The part of a process's announcement that matters here."""

    runs: list[str]
    versions: dict[str, str] = {}


@dataclass(frozen=True)
class Survey:
    """What the store said at the time `at`. A `subject` may also be `match`, which stands for every game."""

    release: "Release"
    at: int
    # By subject and version.
    first_seen: Mapping[tuple[str, str], int]
    peers: list[_Peer]
    # Analytics asks about every record.
    _has_run: dict[str, bool] = field(default_factory=dict)

    def newer_is_running(self, subject: str) -> bool:
        """Whether a living process has a newer version of the subject, or has it while we don't."""
        return any(
            self._is_newer(name, version)
            for peer in self.peers
            for name, version in peer.versions.items()
            if _is_part(name, subject)
        )

    def newer_has_run(self, subject: str) -> bool:
        """Whether a newer process may have written what we can't read. A removed game isn't newer."""
        if subject not in self._has_run:
            self._has_run[subject] = self.newer_is_running(subject) or any(
                self._is_newer(name, version)
                and (name in self.release.versions() or self.at - at < STARTING_MS)
                for (name, version), at in self.first_seen.items()
                if _is_part(name, subject)
            )
        return self._has_run[subject]

    def has_successor(self) -> bool:
        """Whether a process that is newer in something, and older in nothing, runs our service.

        That is a strict order, so no two processes ever leave their work to each other.
        """
        return any(self.release.service in peer.runs and self._succeeds(peer) for peer in self.peers)

    def _succeeds(self, peer: _Peer) -> bool:
        ours = self.release.versions()
        changed = [(name, version) for name, version in peer.versions.items() if ours.get(name) != version]
        is_all_newer = all(self._is_newer(name, version) for name, version in changed)
        return bool(changed) and is_all_newer and ours.keys() <= peer.versions.keys()

    def _is_newer(self, subject: str, version: str) -> bool:
        ours = self.release.versions().get(subject)
        return ours is None or self._order(subject, version) > self._order(subject, ours)

    def _order(self, subject: str, version: str) -> tuple[int, float]:
        return int(version.partition(" ")[0]), self.first_seen.get((subject, version), math.inf)


def _is_part(name: str, subject: str) -> bool:
    return subject in (name, name.partition(" ")[0])


@dataclass(frozen=True)
class Release:
    """This process's `versions`, which are worked out only if they are needed, and the service at hand."""

    versions: Callable[[], Versions] = dict
    service: str = ""

    def of(self, service: str) -> "Release":
        return replace(self, service=service)

    async def note(self, redis: Redis) -> None:
        """A server does this before it decides anything."""
        client: Any = unconfirmed(redis)
        names = [f"{subject}={version}" for subject, version in self.versions().items()]
        await client.eval(_NOTE, 1, keys.VERSIONS, await store_time(client), *names)

    async def survey(self, redis: Redis) -> Survey:
        client: Any = unconfirmed(redis)
        noted = await client.hgetall(keys.VERSIONS)
        if not noted or not self.versions():
            return Survey(self, 0, {}, [])
        first_seen = {}
        for name, at in noted.items():
            subject, _, version = name.decode().partition("=")
            first_seen[subject, version] = int(at)
        now = await store_time(client)
        living = await client.zrangebyscore(keys.PROCESSES, now, "+inf")
        return Survey(self, now, first_seen, [msgspec.json.decode(each, type=_Peer) for each in living])


class LeftToNewer(RunebusError):
    """A consumer's batch is for a newer process that is running, so ours must give up the job meanwhile."""

    def __init__(self, release: Release, cause: object) -> None:
        super().__init__(f"left to a newer {release.service} process: {cause}")
        self.release = release
