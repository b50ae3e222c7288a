"""What the `search` bot takes on trust: a game's `guess` and its `estimate`."""

from runebus.matches.table import Table
from runebus.testing.faults import Fault, Law, difference, shown
from runebus.testing.purity import pure
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.imagined import guess_state


def check_guesses(table: Table, dice: Dice, count: int) -> None:
    """A seat that is to move can't tell a guess from the real state."""
    game, state, content = table.game, table.state, table.content
    for seat in table.waiting if game.guess is not None else ():
        view = game.view(state, seat)
        for number in range(count):
            seed = str(dice.below(2**64, "guess", seat, number))
            with pure():
                guess, again = (guess_state(game, view, seat, Dice(seed), content) for _ in range(2))
            if type(guess) is not type(state):
                cause = f"it is a {type(guess).__name__}, and the state is a {type(state).__name__}"
            elif again != guess:
                cause = f"with the same dice again, {difference(again, guess, 'state')}"
            elif (seen := game.view(guess, seat)) != view:
                cause = difference(seen, view, "view")
            elif game.result(guess) is not None:
                cause = "the match is over"
            else:
                imagined, real = (
                    {
                        "legal_moves": sorted(map(repr, game.legal_moves(each, seat, content))),
                        "templates": list(game.templates(each, seat, content)),
                    }
                    for each in (guess, state)
                )
                if imagined == real:
                    continue
                cause = difference(imagined, real, "game")
            raise Fault(Law.GUESS, f"a guess for seat {seat} contradicts its view: {cause}")


def check_estimate(table: Table) -> None:
    if table.game.estimate is None or table.finished is not None:
        return
    with pure():
        worth = table.game.estimate(table.state, table.content)
    if worth is not None and not (len(worth) == len(table.seats) and all(0 <= each <= 1 for each in worth)):
        raise Fault(Law.GUESS, f"an estimate has a number from 0 to 1 for each seat, not {shown(worth)}")
