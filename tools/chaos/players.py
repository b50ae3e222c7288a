"""A player at the gateway, who pulls cards and climbs a ladder."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from random import Random
from typing import Any

from runebus.client.gateway import GatewayClient
from runebus.tasks import cancel_all
from runebus_contracts.gateway import MoveTemplate, Outcome, Part, Update
from tools.chaos.told import Told

KERNEL_MOVES = ("undo", "redo", "resign", "play_out")


class Player:
    def __init__(self, client: GatewayClient, told: Told, random: Random, stop: asyncio.Event) -> None:
        assert client.login is not None
        self.actor = client.login.account.actor
        self._client, self._told, self._random, self._stop = client, told, random, stop

    async def send(self, stream: str, type: str, **fields: Any) -> Outcome:
        return await self._told.ask(self.actor, {"type": type, **fields}, partial(self._client.send, stream))

    async def shop(self) -> None:
        """Waits for the cards, or for the wallet's no."""
        await self.send("album", "buy_materials", material="smithing_stone")
        pull = await self.send("album", "pull", banner="standard", seed=str(self._random.random()))
        if pull.error is None:
            await self._await_event(pull, "pull_delivered", "order_cancelled")

    async def look_in(self) -> None:
        """Gives the profile two records, and the player no match."""
        if (await self.send("profile", "invite", game="elementar")).error is None:
            await self.send("profile", "cancel_ticket")

    async def watch(self, stream: str) -> None:
        """One subscription for the whole run, under which the stream is archived and brought back."""

        async def read() -> None:
            async for _ in self._follow(stream, 0):
                pass

        tasks = [asyncio.create_task(read()), asyncio.create_task(self._stop.wait())]
        try:
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                task.result()
        finally:
            await cancel_all(tasks)

    async def climb(self, game: str) -> None:
        ticket = await self.send("profile", "join_queue", game=game, mode="ladder")
        if ticket.error is not None:
            raise AssertionError(f"{self.actor} can't join the {game} ladder: {ticket.error.message}")
        leaving = asyncio.create_task(self._leave_at_the_end())
        try:
            event = await self._await_event(ticket, "ticket_matched", "ticket_closed")
        finally:
            # A command that has been sent must get its outcome, or the checker would find it unaccounted for.
            if not self._stop.is_set():
                leaving.cancel()
            await asyncio.wait([leaving])
        if event["type"] == "ticket_matched":
            await self._play(event["match"])
            result = await self._await_event(ticket, "result_recorded")
            self._told.counts["no_contests"] += result["outcome"] == "no_contest"
            self._told.counts["pots_won"] += "pot" in result and result["pot"]["won"] > result["pot"]["fee"]
            self._told.counts["stakes_won"] += result["runes"] > 0
            self._told.counts[f"{game}_ladder_results"] += 1

    async def _leave_at_the_end(self) -> None:
        await self._stop.wait()
        await self.send("profile", "cancel_ticket")

    async def _play(self, match: str) -> None:
        moves_left, own_version = self._random.randint(0, 8), 0
        async with aclosing(self._follow(match, 0, "view", "moves")) as updates:
            async for update in updates:
                assert update.match is not None
                if update.match.finished:
                    return
                if update.match.seat in (update.waiting or ()) and update.version >= own_version:
                    moves = [move for move in update.moves or () if move["type"] not in KERNEL_MOVES]
                    moves += [self._filled(each) for each in update.templates or () if each.options]
                    move = self._random.choice(moves) if moves and moves_left else {"type": "resign"}
                    outcome = await self.send(match, **move)
                    if outcome.error is not None:
                        outcome = await self.send(match, "resign")
                    moves_left, own_version = max(moves_left - 1, 0), outcome.version or 0

    def _filled(self, template: MoveTemplate) -> dict[str, Any]:
        return {**template.command, template.field: [self._random.choice(template.options).value]}

    async def _await_event(self, after: Outcome, *types: str) -> dict[str, Any]:
        async with aclosing(self._follow(after.stream, after.version or 0)) as updates:
            async for update in updates:
                for event in update.events:
                    if event["type"] in types:
                        self._told.counts[event["type"]] += 1
                        return event
        raise AssertionError(f"the subscription to {after.stream} ended")

    async def _follow(self, stream: str, after: int, *include: Part) -> AsyncGenerator[Update, None]:
        feed: list[Update] = []
        self._told.feeds.append(feed)
        async with aclosing(self._client.follow(stream, after=after, include=include)) as updates:
            async for update in updates:
                feed.append(Update(update.stream, update.version, update.events))
                yield update
