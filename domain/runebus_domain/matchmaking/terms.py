"""Matchmaking's content: its times, its windows, its trophies and its achievements."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

from runebus_contracts.bundles import Bundle
from runebus_contracts.ids import Token
from runebus_contracts.limits import MAX_TURN_SECONDS
from runebus_contracts.match import MinTurns, TimeBank
from runebus_contracts.matchmaking import Bid
from runebus_contracts.matchmaking_tickets import SERVICE, Mode
from runebus_contracts.pots import Pot
from runebus_domain.kernel import AnyGame, Arena, ContentFolder, Goal, Sources

NAME = SERVICE
DAY_MS = 24 * 60 * 60 * 1000
MAX_ACHIEVEMENTS = 500

Games: TypeAlias = Mapping[str, AnyGame]

_Seconds = Annotated[int, Meta(ge=1, le=MAX_TURN_SECONDS)]
_Figure = Annotated[int, Meta(ge=0, le=10**6)]
_Positive = Annotated[int, Meta(ge=1, le=10**6)]


class _Data(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class TurnSeconds(_Data, frozen=True):
    casual: _Seconds
    ladder: _Seconds
    private: _Seconds
    bot: _Seconds

    def of(self, mode: Mode) -> int:
        seconds: int = getattr(self, mode)
        return seconds


class TimeControl(_Data, frozen=True):
    turn_seconds: _Seconds | None = None
    bank: TimeBank | None = None

    def __post_init__(self) -> None:
        if self.turn_seconds is None and self.bank is None:
            raise ValueError("give `turn_seconds`, a `bank`, or both")


class QueueTerms(_Data, frozen=True):
    window: _Figure
    widening_per_second: _Positive
    arena_gap: _Figure
    gather_ms: _Figure
    bot_after_seconds: _Figure


class LadderTerms(_Data, frozen=True):
    win: _Figure
    loss: _Figure
    daily_meetings: _Positive
    # Terms that were published without these get the defaults.
    min_turns: MinTurns = 2
    leaver_wait_seconds: _Figure = 60
    longest_leaver_wait_seconds: _Figure = 86_400
    leaving_forgotten_seconds: _Figure = 604_800
    newcomer_matches: _Figure = 10
    newcomer_stake: Bid = 1_000
    daily_winnings: Bid | None = None


class MatchmakingTerms(_Data, frozen=True, omit_defaults=True):
    ticket_seconds: _Seconds
    pairing_seconds: _Seconds
    turn_seconds: TurnSeconds
    queue: QueueTerms
    ladder: LadderTerms
    invitation_seconds: _Seconds = 86_400
    # By game and mode, in place of `turn_seconds`.
    clocks: dict[Token, dict[Mode, TimeControl]] = {}


class Achievement(Goal, frozen=True):
    reward: Bundle = Bundle()


class MatchmakingContent(_Data, frozen=True, omit_defaults=True):
    terms: MatchmakingTerms
    achievements: Annotated[dict[Token, Achievement], Meta(max_length=MAX_ACHIEVEMENTS)] = {}
    # By game and mode. A private match has its pot only if the host asks for it.
    pots: dict[Token, dict[Literal["casual", "ladder", "private"], Pot]] = {}


CONTENT = ContentFolder(MatchmakingContent, Path(__file__).parent / "content")


def current_content(sources: Sources) -> MatchmakingContent:
    return sources.content(sources.current_content(NAME), MatchmakingContent)


def current_terms(sources: Sources) -> MatchmakingTerms:
    return current_content(sources).terms


def game_content(game: AnyGame, sources: Sources) -> Any:
    return game.content and sources.content(sources.current_content(game.name), game.content.type)


def arenas_of(game: AnyGame | None, sources: Sources) -> Sequence[Arena]:
    """The lowest first."""
    if game is None or game.stakes is None:
        return ()
    return sorted(game.stakes.arenas(game_content(game, sources)), key=lambda arena: arena.trophies)
