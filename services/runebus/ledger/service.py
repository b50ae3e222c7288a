from runebus.bus.content import ContentStore
from runebus.bus.duty import Bus, Duty
from runebus.bus.service import Service
from runebus.bus.worker import decide_commands
from runebus.loading.content import bundled_blobs
from runebus_domain.ledger import CONTENT, NAME, WALLET, Books


def ledger_service() -> Service:
    content = {NAME: CONTENT}

    def duties(bus: Bus) -> list[Duty]:
        return [decide_commands(bus, WALLET, ContentStore(bus.redis, bundled_blobs(content)))]

    return Service("ledger", [WALLET], duties, content, checks=[Books])
