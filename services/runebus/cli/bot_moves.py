"""A command's own bots. The command may be running the match service too, so they think in a worker."""

from runebus.extension.store import Store
from runebus.matches.live import LiveMatch, bot_move_at
from runebus_contracts.messages import Command


async def ask_bot(store: Store, live: LiveMatch, seat: int, bot: str, seed: str | None) -> Command:
    return await store.in_worker(f"bot {bot}", _think, live.stream, live.step.record.version, seat, bot, seed)


async def _think(store: Store, match: str, version: int, seat: int, bot: str, seed: str | None) -> Command:
    step = await store.current_step(match)
    if step.record.version != version:
        step = await store.matches.step_at(match, version)
    game, content = store.matches.game(step.state), await store.matches.content(step.state)
    return bot_move_at(step, game, content, seat, bot, seed)
