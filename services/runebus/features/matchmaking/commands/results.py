"""A match's result and its consequences, in words."""

from runebus.extension import Store
from runebus_contracts import matchmaking as messages
from runebus_contracts.match import NO_CONTEST
from runebus_domain import matchmaking
from runebus_domain.matchmaking.pots import amount_in_words
from runebus_domain.matchmaking.profile.fair_play import time_left


async def ladder_wait(store: Store, view: matchmaking.ProfileView) -> str | None:
    """A sentence, if the player must still wait to join a ladder."""
    if (wait := view.ladder_wait) is None:
        return None
    if wait.until <= (now := await store.now(wait.match)):
        return None
    return f"Left {wait.match} early, and can join a ladder again in {time_left(wait.until, now)}."


def gains(result: messages.ResultRecorded) -> str:
    """Empty for a match that was played for nothing."""
    if result.outcome == NO_CONTEST and not result.pot:
        return "nothing gained or lost" + (", the stake returned" if result.stake else "")
    parts = [f"{result.runes:+,} runes"] if result.stake else []
    if (pot := result.pot) is not None:
        fee, won = (amount_in_words(each, pot.currency) for each in (pot.fee, pot.won))
        parts.append(
            f"the entry fee of {fee} returned" if pot.returned else f"paid {fee} to enter, won {won}"
        )
    parts += [f"{result.loot:+,} loot"] if result.loot else []
    parts += [f"{result.trophies_change:+} trophies"] if result.mode == "ladder" else []
    return ", ".join(parts)
