"""Tells the commands that are for a newer process from those that are merely wrong."""

from collections.abc import Mapping
from typing import Any

from redis.asyncio import Redis

from runebus.bus.content.sources import NotLoaded
from runebus.bus.upgrades.releases import LeftToNewer, Release, Survey, subject_of_game
from runebus_contracts.errors import Code, Refusal
from runebus_domain.kernel.match import MatchOf
from runebus_domain.kernel.versions import RulesNotInstalled

# A newer process might accept a command that is refused with one of these.
NOT_UNDERSTOOD = frozenset({Code.UNKNOWN_TYPE, Code.BAD_COMMAND, Code.UNKNOWN_GAME, Code.BAD_SETUP})


class Deferring:
    """For one batch. Its questions raise `NotLoaded` at first, and `LeftToNewer` if a newer worker runs."""

    def __init__(self, redis: Redis, release: Release, kind: str) -> None:
        self._redis = redis
        self._release = release
        self._kind = kind
        self._survey: Survey | None = None

    def defers_refusal(self, state: Any, command: Mapping[str, Any], refusal: Refusal) -> bool:
        game = state.created.game if isinstance(state, MatchOf) else command.get("game")
        subjects = [subject_of_game(game)] if isinstance(game, str) else []
        if not subjects or not subjects[0].startswith(f"{self._kind} "):
            subjects.append(self._kind)
        return self._defers(any(map(self._surveyed().newer_is_running, subjects)), refusal.message)

    def defers_fault(self, fault: RulesNotInstalled) -> bool:
        """An event that no newer process can have written is damage."""
        return self._defers(not fault.may_be_damage or self._surveyed().newer_has_run(self._kind), fault)

    def _defers(self, is_for_newer: bool, cause: object) -> bool:
        if is_for_newer and self._surveyed().has_successor():
            raise LeftToNewer(self._release, cause)
        return is_for_newer

    def _surveyed(self) -> Survey:
        if self._survey is None:
            raise NotLoaded(self._load)
        return self._survey

    async def _load(self) -> None:
        self._survey = await self._release.survey(self._redis)
