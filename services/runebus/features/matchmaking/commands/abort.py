from runebus.extension.cli import CliContext
from runebus.extension.hooks import AbortNote
from runebus.features.matchmaking.commands.waiting import settled
from runebus_contracts.matchmaking_pairing import pairing_of


async def after_abort(context: CliContext, match: str) -> AbortNote:
    """Wait until the match's stakes are released."""
    stake = (await settled(context, match)).stake if pairing_of(match) else 0
    return AbortNote(
        {"stake_released": stake}, f"each stake of {stake:,} runes is released" if stake else None
    )
