from functools import partial
from typing import Any

from runebus_contracts import matchmaking_pairing as messages
from runebus_contracts.clock import Wake
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.matchmaking_starts import StartMatch
from runebus_contracts.matchmaking_tickets import MatchmakingCode
from runebus_contracts.messages import Command, Event
from runebus_domain.kernel import Context, earlier_games, unknown_game
from runebus_domain.matchmaking.pairing import arranging, opening, settling
from runebus_domain.matchmaking.pairing.state import Pairing, evolve
from runebus_domain.matchmaking.terms import Games
from runebus_domain.matchmaking.trusted import STALE_ALARM, TrustedDecider

_OPENING_STEPS = ("claiming", "copying", "reading", "holding")


def decide(
    games: Games, pairing: Pairing | None, command: Command, context: Context
) -> list[Event] | Refusal:
    if isinstance(command, StartMatch):
        is_taken = Refusal(Code.MATCH_EXISTS, f"{context.stream} has been started already, under another id")
        return arranging.arrange(games, command, context) if pairing is None else is_taken
    if pairing is None:
        if not isinstance(command, messages.StartPairing):
            return Refusal(MatchmakingCode.UNKNOWN_PAIRING, "matchmaking made no such match")
        return _start(command, context)
    match command:
        case messages.ReportStep() if command.step == pairing.step and command.player in pairing.awaited:
            return _answer(games, pairing, command, context)
        case messages.ReportCreation() if pairing.step == "creating":
            if command.fault is not None:
                return [opening.refused(pairing, command.fault, context)]
            is_arranged = pairing.arranged_stake is not None
            return [
                messages.PlayersSeated(
                    pairing.terms, pairing.seats, pairing.players, pairing.stake, is_arranged
                )
            ]
        case messages.ReportFinish() if pairing.step == "playing":
            by_seat = (command.ranks, command.payouts, command.loot, command.teams or command.ranks)
            if set(map(len, by_seat)) != {len(pairing.seats)}:
                return Refusal(Code.BAD_SEATS, "a finish needs a rank, a payout and a loot for each seat")
            return settling.on_finish(pairing, command, context)
        case messages.VoidMatch():
            return settling.void(pairing, command, context)
        case Wake():
            return [opening.time_out(pairing, context)] if command.due == pairing.deadline else STALE_ALARM
    return Refusal(MatchmakingCode.STALE_STEP, f"the pairing is {pairing.step}, and doesn't wait for that")


def _start(command: messages.StartPairing, context: Context) -> list[Event] | Refusal:
    players = {ticket.player for ticket in command.tickets}
    if not players or not len(players) == len(command.tickets) == command.terms.seats - len(
        command.terms.bots
    ):
        return Refusal(Code.BAD_SEATS, "a pairing needs another player for each seat that has no bot")
    return [messages.PairingStarted(command.terms, command.tickets, opening.deadline_from(context))]


def _answer(games: Games, pairing: Pairing, report: messages.ReportStep, context: Context) -> list[Event]:
    is_opening = pairing.step in _OPENING_STEPS
    if report.fault is not None and is_opening:
        return [opening.blame(pairing, {report.player: report.fault}, context)]
    reported = messages.StepReported(
        report.step, report.player, report.amount, report.deck, report.skill, report.brought, report.resets
    )
    pairing = evolve(pairing, reported)
    if pairing.awaited:
        return [reported]
    if not is_opening:
        return [reported, *settling.next_steps(pairing, context)]
    if (game := games.get(pairing.terms.game)) is None:
        return [opening.refused(pairing, unknown_game(pairing.terms.game, games), context)]
    return [reported, opening.next_step(game, pairing, context)]


def pairing_decider(games: Games) -> TrustedDecider[Pairing | None]:
    shape: Any = Pairing
    return TrustedDecider[Pairing | None](
        kind=messages.KIND,
        initial=None,
        commands=messages.COMMANDS,
        events=messages.EVENTS,
        decide=partial(decide, games),
        evolve=evolve,
        alarm=lambda pairing: None if pairing is None else pairing.deadline,
        has_ended=lambda pairing: pairing is not None and pairing.step in ("settled", "failed"),
        earlier=lambda: map(pairing_decider, earlier_games(games)),
        stored=(shape, lambda pairing: pairing, lambda pairing: pairing),
    )


# For readers: folding a pairing needs no game.
PAIRING = pairing_decider({})
