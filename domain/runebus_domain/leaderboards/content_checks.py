"""Reads the content's files, and refuses a schedule or a board that can't work, by file and key."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from msgspec.structs import fields, replace

from runebus_contracts import bundles, match
from runebus_contracts.leaderboards import KIND, LADDER_PREFIX
from runebus_contracts.leaderboards_schedule import CONTENT as NAME
from runebus_contracts.leaderboards_schedule import Phase, Schedule, Seasons, length_of
from runebus_contracts.messages import Event
from runebus_domain.kernel import (
    AnyGame,
    ContentError,
    ContentFolder,
    event_fault,
    goal_fault,
    read_time,
    unknown_name,
)
from runebus_domain.leaderboards.content import CONTENT, Board, BoardsContent

_FOR_GAMES = ("game", "credit", "seat", "modes", "min_moves", "per")


class Kind(NamedTuple):
    """A service's kind of stream. It is `owned` if each player has one."""

    events: Collection[type[Event]]
    owned: bool


def checked_content(
    games: Mapping[str, AnyGame], kinds: Callable[[], Mapping[str, Kind]]
) -> ContentFolder[BoardsContent]:
    def assemble(files: Mapping[str, Any]) -> BoardsContent:
        content = CONTENT.build({file: _with_times(tables, file) for file, tables in files.items()})
        file_of = {file.partition(".")[0]: file for file in files}
        for game, seasons in content.seasons.items():
            if game not in games:
                raise ContentError(file_of["seasons"], unknown_name(game, "an installed game", games))
            for fault in _season_faults(seasons):
                raise ContentError(file_of["seasons"], f"{game}.{fault}")
        for id, board in content.boards.items():
            if id.startswith(LADDER_PREFIX):
                raise ContentError(
                    file_of["boards"], f"{id}: ids that begin with {LADDER_PREFIX} are the ladders'"
                )
            for fault in (*_schedule_faults(board), *filter(None, _event_faults(board, games, kinds))):
                raise ContentError(file_of["boards"], f"{id}.{fault}")
        return content

    return replace(CONTENT, assemble=assemble)


def reward_fault(content: Mapping[str, Any]) -> str | None:
    """A reward that names a currency, an item or a banner that the other content doesn't have."""
    for part in ("seasons", "boards"):
        for id, schedule in getattr(content[NAME], part).items():
            for place, each in enumerate(schedule.rewards):
                if fault := bundles.fault(
                    each.reward, content, f"{part}.toml", f"{id}.rewards[{place}].reward"
                ):
                    return fault
    return None


def _with_times(tables: Any, file: str) -> Any:
    def with_times(table: Any, key: str) -> Any:
        if not isinstance(table, dict):
            return table
        times = (name for name in ("starts", "ends") if table.get(name) is not None)
        table = table | {name: read_time(table[name], file, f"{key}.{name}") // 1000 * 1000 for name in times}
        if isinstance(table.get("then"), list):
            table["then"] = [with_times(each, f"{key}.then[{n}]") for n, each in enumerate(table["then"])]
        return table

    return {id: with_times(each, id) for id, each in tables.items()} if isinstance(tables, dict) else tables


def _season_faults(seasons: Seasons) -> Iterator[str]:
    if not seasons.starts:
        yield "starts: expected the start of the first season, such as 2027-01-01"
    if seasons.ends is not None:
        yield "ends: a ladder is always in a season; for one that never ends, add its `starts` to `then`"
    yield from _schedule_faults(seasons)


def _schedule_faults(schedule: Schedule) -> Iterator[str]:
    phases: dict[str, Schedule | Phase] = {
        "": schedule,
        **{f"then[{place}].": each for place, each in enumerate(schedule.then)},
    }
    for key, phase in phases.items():
        if phase.every is not None and length_of(phase.every) is None:
            yield (
                f'{key}every: expected a length such as "day", "2 weeks" or "month", in 1 to 999 minutes, '
                f"hours, days, weeks, months or years, not {phase.every[:48]!r}"
            )
    if schedule.every is not None and not schedule.starts:
        yield "starts: expected the start of the first period, such as 2027-01-04"
    times = {f"{key}starts": phase.starts for key, phase in phases.items()}
    times |= {} if schedule.ends is None else {"ends": schedule.ends}
    for before, key in pairwise(times):
        if times[key] <= times[before]:
            yield f"{key}: expected a time after `{before}`"
    if schedule.rewards and schedule.every is None and len(times) == 1:
        yield "rewards: they are paid when a period ends, and this one never does; add `every`"
    for place, each in enumerate(schedule.rewards):
        if not each.reward:
            yield f"rewards[{place}].reward: expected at least one of currencies, items and packs"
        if place and each.top <= (before_top := schedule.rewards[place - 1].top):
            yield f"rewards[{place}].top: the best ranks come first, so expected more than {before_top:,}"


def _event_faults(
    board: Board, games: Mapping[str, AnyGame], kinds: Callable[[], Mapping[str, Kind]]
) -> Iterator[str | None]:
    if board.value is None and board.score != "sum" and (board.kind or board.per == "event"):
        yield f'value: without one each event is worth 1, so the {board.score} is always 1; or use "sum"'
    if board.kind is not None:
        yield from _service_faults(board, board.kind, kinds())
    elif board.player is not None:
        yield "player: it goes with `kind`; for a game's event, use `credit`"
    elif board.credit is None:
        yield "credit: expected who gets the score of a game's event; for a service's event, give its `kind`"
    else:
        try:
            yield goal_fault(board.goal, games, board.value)
        except ValueError as error:
            yield f"seat: {error}"


def _service_faults(board: Board, name: str, kinds: Mapping[str, Kind]) -> Iterator[str | None]:
    usable = {each: kind for each, kind in kinds.items() if each != KIND}
    if name == match.KIND:
        yield "kind: leave it out for a game's events"
    elif name not in usable:
        yield f"kind: {unknown_name(name, 'a kind of an installed service', usable)}"
    else:
        for field in fields(Board):
            if field.name in _FOR_GAMES and getattr(board, field.name) != field.default:
                yield f"{field.name}: it is for a game's events, and doesn't go with `kind`"
        events, paths = usable[name].events, {"value": board.value, "player": board.player}
        yield event_fault(events, name, board.event, board.each, board.where, **paths)
        if board.player is None and not usable[name].owned:
            yield f"player: no player owns a {name}, so expected the path of a player in the event"
