"""A player's live matches, and which of them wait for the player. Forks and the like are among them."""

from msgspec import Struct
from msgspec.structs import replace

from runebus.extension import RunebusError, Store, StoreUnavailable
from runebus.features.matchmaking.profiles import read_profile
from runebus_domain.kernel import due_for, open_offer, waiting_seats

# Of those that matchmaking didn't make, the newest.
MAX_OTHER_MATCHES = 50


class PlayingMatch(Struct, frozen=True):
    """If it is `your_move`, you have `left_ms` for it. `draw_offered` asks for your answer."""

    match: str
    game: str
    seats: tuple[str, ...]
    seat: int
    teams: tuple[int, ...]
    your_move: bool = False
    draw_offered: bool = False
    left_ms: int | None = None
    fork: bool = False


class Playing(Struct, frozen=True):
    """First those that wait for your move, with the least time left first. Then the others."""

    matches: list[PlayingMatch]


async def read_playing(store: Store, player: str) -> Playing:
    matches = []
    for entry in await _seatings(store, player):
        try:
            needs = await _needs(store, entry.match, entry.seat)
        except StoreUnavailable:
            raise
        except RunebusError:
            # One match that can't be read mustn't hide a deadline in another.
            needs = (False, False, None)
        if needs is not None:
            your_move, draw_offered, left_ms = needs
            matches.append(replace(entry, your_move=your_move, draw_offered=draw_offered, left_ms=left_ms))
    return Playing(
        sorted(matches, key=lambda each: (not each.your_move, each.left_ms or 0, not each.draw_offered))
    )


async def _seatings(store: Store, player: str) -> list[PlayingMatch]:
    """The profile knows the matches that matchmaking made, and only the index of seats knows the others."""
    made = {
        each.match: PlayingMatch(each.match, each.terms.game, each.seats, each.seat, each.terms.teams)
        for each in reversed(list((await read_profile(store, player)).playing.values()))
    }
    others = [
        PlayingMatch(
            each.stream, each.game, each.seats, each.seats.index(player), each.teams, fork=bool(each.origin)
        )
        for each in await store.running_matches(player, len(made) + MAX_OTHER_MATCHES)
        if each.stream not in made
    ]
    return [*others, *made.values()]


async def _needs(store: Store, stream: str, seat: int) -> tuple[bool, bool, int | None] | None:
    """None if the seat's part is over, which the profile learns only when the match is settled."""
    step = await store.current_step(stream)
    match = step.state
    if match.finished is not None or seat in match.left:
        return None
    game, content = store.matches.game(match), await store.matches.content(match)
    waiting, offer = store.within_budget(
        step.record, "waiting", lambda: (waiting_seats(game, match, content), open_offer(game, match))
    )
    left = None
    if seat in waiting and match.deadline is not None:
        left = max(due_for(match.deadline, seat) - await store.now(stream), 0)
    return seat in waiting, offer is not None and seat in offer.awaited, left
