"""One match in one file, with the content that it pinned. Reading it needs the game, and no server."""

from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import Any, cast

import msgspec
from redis.asyncio import Redis

from runebus.archive.storage.sealed import UnreadableFile, read_seal, seal
from runebus.bus.content.store import ContentStore
from runebus.bus.streams import reading as streams
from runebus.bus.streams.folding import Fold
from runebus.errors import RunebusError
from runebus.host.games import installed_games
from runebus.matches.reader import MatchReader, MatchStep, check_version
from runebus.store.connection import Entry
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match import Match
from runebus_domain.kernel.match_decider import MatchDecider, read_created
from runebus_domain.kernel.versions import game_of

WHAT = "match"
SUFFIX = ".runebus"


class _Exported(msgspec.Struct, frozen=True):
    stream: str
    records: list[bytes]
    content: bytes | None


async def export_match(redis: Redis, stream: str) -> tuple[bytes, int]:
    """The file of a live or archived match, and its last version. The game need not be installed."""
    version = await MatchReader(redis, {}).last_version(stream)
    entries = [entry async for entry in streams.read_entries(redis, stream, until=version)]
    records = [streams.read_record(stream, number, entry) for number, entry in enumerate(entries, 1)]
    digest = read_created(records[0].events).content
    content = None if digest is None else await ContentStore(redis).get(digest)
    return seal(WHAT, _Exported(stream, [fields[b"json"] for _, fields in entries], content)), len(records)


class MatchFile:
    """Answers as a `MatchReader` does, for its one match."""

    def __init__(self, path: Path, games: Mapping[str, AnyGame] | None = None) -> None:
        try:
            with path.open("rb") as file:
                self._exported = read_seal(file, str(path), WHAT, _Exported)
                if file.read(1) or not self._exported.records:
                    raise UnreadableFile(f"{path} is damaged: it doesn't hold exactly one match")
        except OSError as error:
            raise RunebusError(f"can't read {path}: {error.strerror}") from None
        self.stream = self._exported.stream
        self._decider = MatchDecider(installed_games() if games is None else games)

    def game(self, match: Match) -> AnyGame:
        return game_of(self._decider.games, match.created)

    async def content(self, match: Match) -> Any:
        folder, blob = self.game(match).content, self._exported.content
        try:
            return None if folder is None or blob is None else msgspec.json.decode(blob, type=folder.type)
        except msgspec.DecodeError as error:
            raise RunebusError(f"the file's content doesn't fit the installed rules: {error}") from None

    async def replay(self, until: int | None = None) -> AsyncIterator[MatchStep]:
        check_version(self.stream, until, len(self._exported.records))
        async for step in Fold(self._decider, self.stream, None).steps(self._entries(until)):
            yield cast(MatchStep, step)

    async def _entries(self, until: int | None) -> AsyncIterator[Entry]:
        for version, record in enumerate(self._exported.records[:until], 1):
            yield b"%d-0" % version, {b"json": record}
