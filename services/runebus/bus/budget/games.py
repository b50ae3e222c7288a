"""For tools that call a game's functions one by one, such as the CLI."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial, update_wrapper
from typing import Any

from msgspec.structs import fields, replace

from runebus.bus.budget.guard import GUARD
from runebus_domain.kernel.game import AnyGame, show_state


@lru_cache(maxsize=64)
def with_budget(game: AnyGame) -> AnyGame:
    """The same game, with each of its functions and bots under the guard."""
    values = {field.name: getattr(game, field.name) for field in fields(game)}
    functions: dict[str, Any] = {
        name: _guarded(f"{game.name} {name}", value)
        for name, value in values.items()
        if callable(value) and name not in ("state", "options") and value is not show_state
    }
    bots = {name: _guarded(f"{game.name} bot {name}", bot) for name, bot in game.bots.items()}
    return replace(game, bots=bots, **functions)


def _guarded(activity: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def to_its_end(*args: Any) -> Any:
        # A generator's code runs only as it is read.
        result = function(*args)
        return list(result) if isinstance(result, Iterator) else result

    return update_wrapper(partial(GUARD.run, "", 0, activity, None, to_its_end), function)
