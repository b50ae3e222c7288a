"""Actions out of turn, such as an emote. The game never decides or folds one, so none can change its play."""

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.limits import ASIDE_GAP_SECONDS, MAX_ASIDE_TARGETS, MAX_ASIDES_PER_SEAT
from runebus_contracts.match import MatchAside, MatchAsideMade
from runebus_domain.kernel import names
from runebus_domain.kernel.decider import Decision
from runebus_domain.kernel.game import AnyGame, Aside
from runebus_domain.kernel.match import Match
from runebus_domain.kernel.side_state import SeatTalk

# For a game that wants the usual ones.
EMOTES = {
    "hello": Aside("Hello!"),
    "nice": Aside("Well played"),
    "oops": Aside("Oops"),
    "gg": Aside("Good game"),
}


def decide_aside(game: AnyGame, match: Match, command: MatchAside, seat: int, at: int) -> Decision | Refusal:
    name = names.folded(command.name)
    if (aside := game.asides.get(name)) is None:
        there = f"there are {', '.join(game.asides)}" if game.asides else f"{game.name} has none"
        return Refusal(Code.UNKNOWN_ASIDE, f"no aside is called {command.name!r}; {there}")
    targets, target = _targets(game, match, aside, seat), command.target
    if target not in targets:
        typed = names.folded(target or "")
        alike = [each for each in targets if each is not None and names.folded(each) == typed]
        if len(alike) != 1:
            choice = ", ".join(filter(None, targets))
            cause = f"takes one of these targets: {choice}" if choice else "takes no target"
            return Refusal(Code.UNKNOWN_ASIDE, f"{name} {cause if targets else 'has no target now'}")
        target = alike[0]
    talk = _talk(match, seat)
    if talk.asides >= MAX_ASIDES_PER_SEAT:
        return Refusal(Code.TOO_MANY_ASIDES, f"a seat has {MAX_ASIDES_PER_SEAT} asides in a match")
    if talk.asides and at < talk.last_aside_at + ASIDE_GAP_SECONDS * 1000:
        return Refusal(Code.TOO_MANY_ASIDES, f"leave {ASIDE_GAP_SECONDS} s between two asides")
    return Decision([MatchAsideMade(seat, name, aside.text, target)])


def asides_of(game: AnyGame, match: Match, seat: int) -> dict[str, tuple[str | None, ...]]:
    """Those that the seat may send once enough time has passed since its last, each with its targets."""
    if match.finished is not None or seat in match.left or _talk(match, seat).asides >= MAX_ASIDES_PER_SEAT:
        return {}
    return {
        name: targets
        for name, aside in game.asides.items()
        if (targets := _targets(game, match, aside, seat))
    }


def _targets(game: AnyGame, match: Match, aside: Aside, seat: int) -> tuple[str | None, ...]:
    if aside.targets is None:
        return (None,)
    return tuple(aside.targets(game.view(match.state, seat), seat)[:MAX_ASIDE_TARGETS])


def _talk(match: Match, seat: int) -> SeatTalk:
    return SeatTalk() if match.side is None else match.side.seats[seat]
