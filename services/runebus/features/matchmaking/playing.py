"""A player's live matches, and which of them wait for the player. It reads only their profile and those."""

from functools import partial

from msgspec import Struct

from runebus.extension import RunebusError, Store, StoreUnavailable
from runebus.features.matchmaking.profiles import read_profile
from runebus_domain.kernel import due_for, open_offer, waiting_seats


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


class Playing(Struct, frozen=True):
    """First those that wait for your move, with the least time left first. Then the others, newest first."""

    matches: list[PlayingMatch]


async def read_playing(store: Store, player: str) -> Playing:
    matches = []
    for seating in reversed(list((await read_profile(store, player)).playing.values())):
        terms = seating.terms
        entry = partial(PlayingMatch, seating.match, terms.game, seating.seats, seating.seat, terms.teams)
        try:
            needs = await _needs(store, seating.match, seating.seat)
        except StoreUnavailable:
            raise
        except RunebusError:
            # One match that can't be read mustn't hide a deadline in another.
            needs = (False, False, None)
        if needs is not None:
            matches.append(entry(*needs))
    return Playing(
        sorted(matches, key=lambda each: (not each.your_move, each.left_ms or 0, not each.draw_offered))
    )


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
