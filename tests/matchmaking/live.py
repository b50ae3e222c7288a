"""The real services on a real store, in this process."""

from contextlib import asynccontextmanager

import msgspec
from msgspec.structs import replace

from runebus.bus.content.store import ContentStore
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.bus.worker.reading import AggregateReader
from runebus.features.gacha.service import gacha_service
from runebus.features.ledger.service import SERVICE as LEDGER_SERVICE
from runebus.features.matchmaking.profiles import read_profile
from runebus.features.matchmaking.service import matchmaking_service
from runebus.host.content.loading import load_content
from runebus.host.games import installed_games
from runebus.host.running import hosting
from runebus.matches.service import match_service
from runebus.operations.audit import audit
from runebus_contracts import keys
from runebus_contracts.players import stream_of
from runebus_domain import ledger, matchmaking
from tests.matchmaking import wager
from tests.support.jobs import jobs_of
from tests.support.store import store_on
from tests.support.waiting import eventually

ANN, BOB, CAT, DAN = (f"player.0.{name}" for name in ("ann", "bob", "cat", "dan"))
GAMES = {**installed_games(), "wager": wager.GAME, "tug": wager.TEAM_GAME}
CONTENT = load_content(matchmaking.CONTENT)


def services(games=GAMES):
    return {
        "match": match_service(games),
        "matchmaking": matchmaking_service(games),
        "ledger": LEDGER_SERVICE,
        "gacha": gacha_service(installed_games()),
    }


def content_with(queue=None, turn_seconds=None, ladder=None, **changes):
    terms = CONTENT.terms
    queue = replace(terms.queue, **(queue or {}))
    ladder = replace(terms.ladder, **(ladder or {}))
    turns = replace(terms.turn_seconds, **(turn_seconds or {}))
    return replace(CONTENT, terms=replace(terms, queue=queue, turn_seconds=turns, ladder=ladder, **changes))


class Live:
    def __init__(self, url, redis, client, archive):
        self.bus, self.redis, self.client = (
            Bus(url, redis, BusSettings(), archive=str(archive)),
            redis,
            client,
        )

    @asynccontextmanager
    async def running(self, *names, games=GAMES):
        chosen = [each for name, each in services(games).items() if name in names or not names]
        async with hosting(
            self.bus, [job for service in chosen for job in jobs_of(service, self.bus, games)]
        ):
            yield self

    async def set_terms(self, **changes):
        digest = await ContentStore(self.redis).put(msgspec.json.encode(content_with(**changes)))
        await self.redis.hset(keys.CURRENT_CONTENT, matchmaking.NAME, digest)

    async def ask(self, player, command, kind="profile", actor=None):
        record = await self.client.send(stream_of(player, kind), command, actor=actor or player)
        assert record.ok, record.error
        return record

    async def profile(self, player):
        return await read_profile(store_on(self.redis), player)

    async def wallet(self, player):
        return (await AggregateReader(self.redis).load(ledger.WALLET, stream_of(player, "wallet"))).state

    async def until(self, player, condition):
        async def found():
            return condition(await self.profile(player))

        return await eventually(found)

    async def seated(self, player):
        return await self.until(player, lambda profile: next(iter(profile.playing.values()), None))

    async def finished(self, player, match):
        await self.until(player, lambda profile: match in profile.recent)

    async def differences(self):
        every = services().values()
        report = await audit(
            self.redis,
            [decider for service in every for decider in service.deciders],
            checks=[check() for service in every for check in service.checks],
            grace_seconds=0,
            whole_store=True,
        )
        return report.differences

    async def audit_passes(self):
        """Once the last sagas' steps have landed."""

        async def is_clean():
            self.last_differences = await self.differences()
            return not self.last_differences

        try:
            await eventually(is_clean)
        except TimeoutError:
            raise AssertionError(self.last_differences) from None
