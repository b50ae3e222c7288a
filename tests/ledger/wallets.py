"""An aggregate driven through `handle`, with no store."""

import itertools

import msgspec

from runebus.host.content.loading import load_content
from runebus_contracts.errors import Refusal
from runebus_domain import ledger
from runebus_domain.kernel.content import content_hash
from runebus_domain.kernel.decider import Context, handle

ANN, BOB = "player.0.ann", "player.0.bob"
OPERATOR, SERVICE = "operator.eve", "service.test"
DAY = 86_400_000
TERMS = load_content(ledger.CONTENT)


class Sources:
    def __init__(self, **content):
        self._current, self._content = {}, {}
        self.partition_count = 1
        self._secrets = itertools.count()
        for name, value in content.items():
            self.publish(name, value)

    def publish(self, name, value):
        self._current[name] = content_hash(msgspec.json.encode(value))
        self._content[self._current[name]] = value

    def entropy(self):
        return f"secret-{next(self._secrets):04}"

    def partitions(self):
        return self.partition_count

    def current_content(self, name):
        return self._current[name]

    def content(self, digest, shape):
        return self._content[digest]


class Driven:
    def __init__(self, decider, stream, sources, actor):
        self.decider, self.stream, self.sources, self.actor = decider, stream, sources, actor
        self.state, self.changes, self.at = decider.initial, [], 100 * DAY

    def send(self, command, actor=None):
        """The events, or the refusal's code."""
        context = Context(self.stream, len(self.changes), actor or self.actor, self.at, self.sources)
        body = msgspec.json.decode(msgspec.json.encode(command))
        outcome = handle(self.decider, self.state, body, context)
        if isinstance(outcome, Refusal):
            self.refusal = outcome
            return outcome.code
        self.state = outcome.state
        self.changes.append(outcome.change)
        return list(outcome.change.events)


def new_wallet(stream="wallet.0.ann"):
    return Driven(ledger.WALLET, stream, Sources(ledger=TERMS), SERVICE)
