"""The list of tournaments, a page of one, and the whole of one for operators."""

from collections.abc import Iterable
from typing import Annotated

from litestar import get
from litestar.params import QueryParameter
from msgspec import Struct

from runebus.extension.http import Denied, GatewayCode, GatewayRequest, StreamInPath
from runebus.features.tournaments import listing, reading
from runebus.features.tournaments.organising import current_names
from runebus_contracts import bundles
from runebus_contracts import tournaments as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.players import is_player
from runebus_domain.tournaments import viewer
from runebus_domain.tournaments.entries import takes_decks, why_not_join
from runebus_domain.tournaments.state import Tournament
from runebus_domain.tournaments.viewer import BoardReport, EntrantPlacing, TournamentReport, TournamentSummary

PAGE = 32
MAX_LISTED = 1_000
# A bracket shows the rounds from the one with 16 boards on.
BRACKET_ROUNDS = 5

Place = Annotated[int, QueryParameter(ge=0, le=messages.MAX_ENTRANTS)]


class ListedTournament(Struct, frozen=True):
    tournament: TournamentSummary
    is_entered: bool


class TournamentList(Struct, frozen=True):
    """`called` has the names of currencies, items and banners."""

    tournaments: list[ListedTournament]
    has_more: bool
    called: bundles.Names


class OwnEntry(Struct, frozen=True):
    """The caller's place, and their board in each round so far. `why_not_join` is as for a named account."""

    placing: EntrantPlacing | None
    boards: list[BoardReport | None]
    is_paying: bool
    why_not_join: Refusal | None
    takes_decks: bool


class TournamentPage(Struct, frozen=True):
    """Up to 32 `standings`, and as many `boards` of `round`. A knockout's `bracket` has its last rounds.

    A large tournament's standings can be a few seconds behind. Then `is_behind` says to ask again.
    """

    tournament: TournamentSummary
    own: OwnEntry
    standings: list[EntrantPlacing]
    is_behind: bool
    round: int
    board_count: int
    boards: list[BoardReport]
    bracket: list[list[BoardReport]]
    names: dict[str, str | None]
    called: bundles.Names


@get("/v1/tournaments", access="player")
async def list_tournaments(
    request: GatewayRequest,
    which: Annotated[listing.Which, QueryParameter()] = "current",
    offset: Annotated[int, QueryParameter(ge=0, le=MAX_LISTED)] = 0,
    limit: Annotated[int, QueryParameter(ge=1, le=50)] = 20,
) -> TournamentList:
    """The `current` tournaments by their start, or the `past` ones, the latest first."""
    streams, found = await listing.listed(request.store, which, offset + limit + 1), []
    request.charge_for_reading(len(streams[offset:]))
    for stream in streams[offset : offset + limit]:
        if (read := await reading.read(request.store, stream)) and _is_shown(request, read.state):
            is_entered = request.user.actor in read.state.entrants
            found.append(ListedTournament(viewer.summary(stream, read.state), is_entered))
    return TournamentList(found, len(streams) > offset + limit, await current_names(request.store))


@get("/v1/tournaments/{stream:str}", access="player")
async def read_tournament_page(
    request: GatewayRequest,
    stream: StreamInPath,
    offset: Place = 0,
    round: Place = 0,
    board_offset: Place = 0,
) -> TournamentPage:
    """A page of the standings, a page of one round's boards, and your own part. Round 0 is the latest."""
    read = await _read(request, stream)
    state = read.state
    round = min(round or len(state.rounds), len(state.rounds))
    boards = viewer.round_report(state, round) if round else []
    first = max(state.progress.round_count - BRACKET_ROUNDS, 0) + 1
    in_bracket = range(first, len(state.rounds) + 1) if state.terms.format == "knockout" else ()
    bracket = [viewer.round_report(state, each) for each in in_bracket]
    placings, is_behind = read.placings(request.now)
    own = _own_entry(request, state, placings)
    standings, shown = placings[offset : offset + PAGE], boards[board_offset : board_offset + PAGE]
    drawn = [*shown, *filter(None, own.boards), *(board for each in bracket for board in each)]
    seated = (player for board in drawn for player in board.players)
    names = await _names(request, [*(each.player for each in standings), *seated])
    summary, called = viewer.summary(stream, state), await current_names(request.store)
    return TournamentPage(
        summary, own, standings, is_behind, round, len(boards), shown, bracket, names, called
    )


def _own_entry(request: GatewayRequest, state: Tournament, placings: list[EntrantPlacing]) -> OwnEntry:
    actor = request.user.actor
    rounds = state.rounds if actor in state.entrants else ()
    return OwnEntry(
        next((each for each in placings if each.player == actor), None),
        [
            next((viewer.board_report(*each) for each in boards.items() if actor in each[1].players), None)
            for boards in rounds
        ],
        actor in state.paying,
        why_not_join(state, actor, is_guest=False),
        takes_decks(request.store.games, state),
    )


async def _names(request: GatewayRequest, actors: Iterable[str]) -> dict[str, str | None]:
    return await request.names(sorted(filter(is_player, set(actors))))


def _is_shown(request: GatewayRequest, state: Tournament) -> bool:
    return request.user.role == "operator" or state.terms.game not in request.store.hidden


async def _read(request: GatewayRequest, stream: str) -> reading.Reading:
    read = await reading.read(request.store, stream) if stream.startswith(f"{messages.KIND}.") else None
    if read is None or not _is_shown(request, read.state):
        raise Denied(GatewayCode.NOT_FOUND, "there is no such tournament")
    return read


@get("/v1/operator/tournaments/{stream:str}")
async def read_tournament_report(request: GatewayRequest, stream: StreamInPath) -> TournamentReport:
    """Every round and all the standings, as `runebus tournament show --json` prints them."""
    return viewer.report(stream, (await _read(request, stream)).state)


ROUTES = [list_tournaments, read_tournament_page, read_tournament_report]
