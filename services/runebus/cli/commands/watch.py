from runebus.bus.job import Bus
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import console, say_json
from runebus.cli.output.steps import check_seat, say_board, say_step_for
from runebus.matches.reader import MatchReader, MatchStep
from runebus_domain.kernel.viewer import update_for

GROUP = "Inspect"


def watch(
    match: str, /, *, seat: int | None = None, json: bool = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Follow a match live, as a spectator, until it ends.

    Parameters
    ----------
    match
        Its id, as in match.0.k3f9.
    seat
        See what this seat sees. Seats count from 0.
    json
        Print each update on a line, with its events and the view.
    """

    async def work(bus: Bus) -> None:
        reader = MatchReader(bus.redis)
        latest = await reader.step_at(match)
        check_seat(latest.state, seat)
        game, content = reader.game(latest.state), await reader.content(latest.state)

        def show(step: MatchStep, with_board: bool) -> None:
            if json:
                say_json(update_for(game, match, step.state, step.change, seat))
                return
            if with_board:
                console.clear()
                say_board(game, step.state, content, seat)
            say_step_for(game, step, seat)

        show(latest, with_board=True)
        async for step in reader.follow(latest):
            # A terminal is redrawn. A pipe gets the story, and the board again at the end.
            show(step, with_board=console.is_terminal or step.state.finished is not None)

    run(store, work)
