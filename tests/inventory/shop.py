"""The inventory, the ledger and the gacha on the simulated bus."""

from runebus.features.gacha.service import SERVICE as GACHA
from runebus.features.inventory.service import SERVICE
from runebus.testing import SimulatedBus

ANN, EVE = "player.0.ann", "operator.eve"
INVENTORY, WALLET, ALBUM = "inventory.0.ann", "wallet.0.ann", "album.0.ann"


class Shop(SimulatedBus):
    def __init__(self, *services, **options):
        super().__init__(*(services or (SERVICE, GACHA)), **options)

    def ask(self, command, actor=ANN, stream=INVENTORY):
        record = self.send(stream, command, actor=actor)
        self.run_until_quiet()
        return record

    def publish(self, send):
        record = self.send(send.stream, send.command, actor=send.actor, id=send.id)
        self.run_until_quiet()
        return record

    def balances(self):
        return tuple(self.state(WALLET).balance_in(currency) for currency in ("runes", "gems"))

    def events(self, stream, type):
        return [event for record in self.records(stream) for event in record.events if event["type"] == type]
