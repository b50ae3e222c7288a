"""Watchers of every kind, with changing wants, and those that hear only which streams have changed."""

from runebus.extension import EVERY_KIND, Service, Watch, Watcher
from runebus.testing import SimulatedBus
from runebus_contracts import ledger

WALLET = "wallet.0.ann"


def bus_with(watch):
    return SimulatedBus(Service("notes", requires=["ledger"], watches=[watch]))


def play(bus, name):
    bus.send(WALLET, ledger.Credit(5, "mint", "test", name), actor="service.test")
    create = {"type": "create_match", "game": "elementar", "seats": ["player.0.ann", "player.0.bob"]}
    assert bus.send(f"match.0.{name}", create, actor="service.test").ok
    bus.run_until_quiet()


def test_a_watch_of_every_kind_gets_just_what_it_wants_at_the_time():
    wanted, got = set(), []

    class Notes(Watcher):
        async def wanted_events(self, partition):
            return wanted

        async def on_records(self, records):
            got.extend((record.stream, record.version) for record in records)

    bus = bus_with(Watch(EVERY_KIND, Notes))
    play(bus, "first")
    wanted.update(["runes_credited", "match_created"])
    play(bus, "second")
    wanted.remove("runes_credited")
    play(bus, "third")
    assert sorted(got) == [("match.0.second", 1), ("match.0.third", 1), (WALLET, 2)]


def test_a_watcher_that_wants_no_record_still_hears_which_streams_have_new_events():
    heard = []

    class Notes(Watcher):
        async def on_changed(self, partition, streams):
            heard.append((str(partition), streams))

    bus = bus_with(Watch("wallet", Notes, events=[]))
    play(bus, "first")
    assert not bus.send(WALLET, {"type": "nonsense"}, actor="service.test").ok
    bus.run_until_quiet()
    assert heard == [("wallet.0", {WALLET: [each["type"] for each in bus.records(WALLET)[0].events]})]
