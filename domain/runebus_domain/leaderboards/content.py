"""The content `leaderboards`: each ladder's seasons, and the other boards."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from runebus_contracts import matchmaking, matchmaking_pairing
from runebus_contracts.ids import Token
from runebus_contracts.leaderboards import LADDER_PREFIX, BoardId, Order, PeriodTerms, Scoring, ladder_board
from runebus_contracts.leaderboards_schedule import CONTENT as NAME
from runebus_contracts.leaderboards_schedule import Kept, Schedule, Seasons
from runebus_contracts.matchmaking_tickets import Mode
from runebus_domain.kernel import ContentFolder, Goal, Sources

MAX_BOARDS = 100

_Words = Annotated[str, Meta(min_length=1, max_length=200)]


class Board(Schedule, frozen=True, kw_only=True):
    """Over a game's events or, with `kind`, a service's. `value`, `player` and `seat` are paths."""

    name: _Words
    text: _Words
    event: Token
    score: Scoring
    order: Order = "highest"
    value: _Words | None = None
    per: Literal["event", "match"] | None = None
    each: _Words | None = None
    where: dict[_Words, bool | int | str] = field(default_factory=dict)
    keep: Kept = 30
    # For a service's events.
    kind: Token | None = None
    player: _Words | None = None
    # For a game's.
    game: Token | None = None
    credit: Literal["actor", "seat", "team", "others", "winner", "everyone"] | None = None
    seat: _Words | None = None
    # Friends and bots could be told to lose.
    modes: tuple[Mode, ...] = ("casual", "ladder")
    min_moves: Annotated[int, Meta(ge=1, le=1_000)] = 5

    @property
    def source(self) -> str:
        """A match is read once, when its pairing has the results."""
        return self.kind or matchmaking_pairing.KIND

    @property
    def goal(self) -> Goal:
        assert self.credit is not None
        return Goal(
            self.name,
            self.text,
            self.event,
            self.credit,
            self.game,
            self.modes,
            self.each,
            self.where,
            self.seat,
        )


class BoardsContent(Struct, frozen=True, forbid_unknown_fields=True):
    seasons: dict[Token, Seasons] = {}
    boards: Annotated[dict[BoardId, Board], Meta(max_length=MAX_BOARDS)] = {}

    def schedule(self, board: str) -> Seasons | Board | None:
        if board.startswith(LADDER_PREFIX):
            return self.seasons.get(board.removeprefix(LADDER_PREFIX))
        return self.boards.get(board)

    def schedules(self) -> Iterator[tuple[str, Seasons | Board]]:
        yield from ((ladder_board(game), each) for game, each in self.seasons.items())
        yield from self.boards.items()

    def terms_at(self, board: str, at: int) -> PeriodTerms | None:
        """Of the board's period at that time, if it has one."""
        if (found := self.schedule(board)) is None or (period := found.period_at(at)) is None:
            return None
        if isinstance(found, Board):
            return PeriodTerms(
                board, found.name, *period, found.score, found.order, found.rewards, found.keep, found.source
            )
        name = f"Season {period.number}"
        return PeriodTerms(
            board, name, *period, "latest", "highest", found.rewards, found.keep, matchmaking.KIND
        )

    def terms_from(self, board: str, starts: int) -> PeriodTerms | None:
        """Of the board's period with that very start, if it has one."""
        found = self.terms_at(board, starts)
        return found if found is not None and found.starts == starts else None


CONTENT = ContentFolder(BoardsContent, Path(__file__).parent / "content")


def current_content(sources: Sources) -> BoardsContent:
    return sources.content(sources.current_content(NAME), BoardsContent)
