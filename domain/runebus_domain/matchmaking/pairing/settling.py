"""From a finished match to paid wallets and recorded results, and back again for a void."""

from runebus_contracts import matchmaking_pairing as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.ledger import MAX_AMOUNT, RUNES
from runebus_contracts.match import outcome_of
from runebus_contracts.matchmaking import RecordResult, VoidResult
from runebus_contracts.matchmaking_tickets import NO_CHANGE, MatchmakingCode, Outcome, PotResult
from runebus_contracts.messages import Event
from runebus_contracts.pots import Pot
from runebus_domain.kernel import Context, acting_operator
from runebus_domain.matchmaking.pairing.state import Pairing, evolve
from runebus_domain.matchmaking.pots import shares_by_seat
from runebus_domain.matchmaking.standing import skill_changes


def on_finish(pairing: Pairing, finish: messages.ReportFinish, context: Context) -> list[Event]:
    reported = messages.FinishReported(finish)
    pairing = evolve(pairing, reported)
    if not pairing.players:
        return [reported, messages.PairingSettled()]
    if (pot := pairing.terms.pot) is not None:
        can_pay = shares_by_seat(pot, finish.ranks, finish.teams, finish.left) is not None
    elif pairing.stake:
        can_pay = sum(finish.payouts) == pairing.stake * len(pairing.players) and min(finish.payouts) >= 0
    else:
        return [reported, _results(pairing, context)]
    if not (finish.has_result and can_pay):
        return [reported, messages.StakesRefunded(pairing.players), _results(pairing, context)]
    return [reported, messages.StakesCalled(pairing.players)]


def next_steps(pairing: Pairing, context: Context) -> list[Event]:
    """What follows a step that has all its answers."""
    if pairing.step == "paying":
        return [_results(pairing, context)]
    if pairing.step == "recording":
        return [messages.PairingSettled()]
    assert pairing.finish is not None
    if (pot := pairing.terms.pot) is not None:
        shared = _share(pairing, pot, pairing.finish)
        return [shared, _results(evolve(pairing, shared), context)]
    if all(captured == pairing.stake for captured in pairing.amounts.values()):
        loot = zip(pairing.players, pairing.finish.loot, strict=True)
        ordered = messages.PayoutsOrdered(
            dict(zip(pairing.players, pairing.finish.payouts, strict=True)),
            {player: min(runes, MAX_AMOUNT) for player, runes in loot if runes > 0},
        )
    else:
        # An operator has released a hold. The escrow can't pay in full, so it gives back what it took.
        ordered = messages.PayoutsOrdered(
            {each: runes for each, runes in pairing.amounts.items() if runes}, {}
        )
    return [ordered] if ordered.loot else [ordered, _results(evolve(pairing, ordered), context)]


def _share(pairing: Pairing, pot: Pot, finish: messages.ReportFinish) -> Event:
    shares = shares_by_seat(pot, finish.ranks, finish.teams, finish.left)
    if shares is None or any(captured != pot.fee for captured in pairing.amounts.values()):
        return messages.PotShared(pot.currency, dict(pairing.amounts), {}, returned=True)
    by_player = dict(zip(pairing.players, shares, strict=True))
    return messages.PotShared(
        pot.currency,
        {player: share.amount for player, share in by_player.items()},
        {player: share.rake for player, share in by_player.items() if share.rake},
        returned=False,
    )


def _pot_result(pairing: Pairing, player: str) -> PotResult | None:
    if (pot := pairing.terms.pot) is None:
        return None
    if pairing.shared is None or pairing.shared.returned:
        return PotResult(pot.currency, pot.fee, pot.fee, returned=True)
    return PotResult(pot.currency, pot.fee, pairing.shared.winnings[player], returned=False)


def _runes_gained(pairing: Pairing, player: str) -> int:
    if (pot := _pot_result(pairing, player)) is not None and pot.currency == RUNES:
        return pot.won - pot.fee
    return pairing.payouts.get(player, pairing.stake) - pairing.stake


def _results(pairing: Pairing, context: Context) -> Event:
    finish, terms = pairing.finish, pairing.terms
    assert finish is not None
    # Friends and bots could be told to lose.
    moves_skill = terms.mode in ("casual", "ladder") and not terms.bots and finish.has_result
    skills = [ticket.skill for ticket in pairing.tickets]
    changes = skill_changes(skills, finish.ranks, finish.teams, finish.left) if moves_skill else None
    return messages.ResultsOrdered(
        {
            player: RecordResult(
                match=messages.match_of(context.stream),
                ranks=finish.ranks,
                reason=finish.reason,
                outcome=_outcome(finish, seat),
                runes=_runes_gained(pairing, player),
                loot=pairing.amounts.get(player, 0),
                skill=changes[seat] if changes else NO_CHANGE,
                left_early=seat in finish.left_early,
                teams=finish.teams,
                taken_over=seat in finish.left,
                pot=_pot_result(pairing, player),
            )
            for seat, player in enumerate(pairing.seats)
            if player in pairing.players
        }
    )


def _outcome(finish: messages.ReportFinish, seat: int) -> Outcome:
    if finish.has_result:
        return outcome_of(finish.ranks, finish.teams, seat)
    return "aborted" if finish.aborted else "no_contest"


def why_not_void(pairing: Pairing) -> Refusal | None:
    if pairing.voided:
        return Refusal(MatchmakingCode.NOTHING_TO_VOID, "the match is void already")
    if pairing.step == "failed" or (pairing.finish is not None and not pairing.finish.has_result):
        return Refusal(MatchmakingCode.NOTHING_TO_VOID, "the match had no result, and paid nothing")
    if pairing.step != "settled":
        cause = "is still being played, and can be aborted" if pairing.finish is None else "is being settled"
        return Refusal(MatchmakingCode.NOT_SETTLED, f"the match {cause}")
    return None


def void(pairing: Pairing, command: messages.VoidMatch, context: Context) -> list[Event] | Refusal:
    by = acting_operator(command.by, context)
    if isinstance(by, Refusal):
        return by
    if refusal := why_not_void(pairing):
        return refusal
    terms = pairing.terms
    reversals = {
        player: messages.Reversal(
            result.runes + result.loot,
            VoidResult(
                match=result.match,
                game=terms.game,
                mode=terms.mode,
                outcome=result.outcome,
                trophies=pairing.amounts[player],
                skill=result.skill,
                by=by,
                reason=command.reason,
                resets=pairing.resets.get(player, 0),
            ),
            {pot.currency: pot.won - pot.fee} if (pot := result.pot) and pot.currency != RUNES else {},
        )
        for player, result in pairing.results.items()
    }
    return [messages.MatchVoided(by, command.reason, reversals)]
