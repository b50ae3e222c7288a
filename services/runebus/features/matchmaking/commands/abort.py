from runebus.extension.cli import CliContext
from runebus.extension.hooks import AbortNote
from runebus.features.matchmaking.commands.waiting import settled
from runebus_contracts.matchmaking_pairing import pairing_of
from runebus_domain.matchmaking.pots import amount_in_words


async def after_abort(context: CliContext, match: str) -> AbortNote:
    """Wait until the match's stakes or entry fees are released."""
    pairing = await settled(context, match) if pairing_of(match) else None
    if pairing is not None and (pot := pairing.terms.pot):
        note = f"each entry fee of {amount_in_words(pot.fee, pot.currency)} is released"
        return AbortNote({"stake_released": 0, "fee_released": pot.price}, note)
    stake = pairing.stake if pairing else 0
    return AbortNote(
        {"stake_released": stake}, f"each stake of {stake:,} runes is released" if stake else None
    )
