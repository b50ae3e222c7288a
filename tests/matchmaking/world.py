"""Every decider and reaction, wired together in memory, so that a test chooses the order of each step."""

import json
from collections import Counter, defaultdict, deque

import msgspec
from msgspec.structs import replace

from runebus.bus.observers.observer import address
from runebus.host.content.loading import load_content
from runebus_contracts import clock
from runebus_contracts.envelope import Envelope, read_envelope
from runebus_contracts.errors import Refusal
from runebus_contracts.matchmaking import ConfirmAccount, JoinQueue, ResultRecorded
from runebus_contracts.messages import type_name
from runebus_contracts.players import stream_of
from runebus_contracts.record import FORMAT, Record
from runebus_domain import gacha, ledger, matchmaking
from runebus_domain.kernel.decider import Context, handle
from runebus_domain.kernel.match_decider import MatchDecider
from runebus_domain.matchmaking.reactions import REACTIONS
from tests.ledger.wallets import DAY, OPERATOR, TERMS, Sources
from tests.matchmaking.live import CONTENT, GAMES
from tests.matchmaking.wager import Declare

STOCKROOM = gacha.Stockroom(GAMES)
PUBLISHED = {
    **{name: load_content(game.content) for name, game in GAMES.items() if game.content},
    gacha.NAME: load_content(gacha.CONTENT),
    ledger.NAME: TERMS,
}
DECIDERS = [
    MatchDecider(GAMES),
    ledger.WALLET,
    gacha.album_decider(STOCKROOM),
    matchmaking.profile_decider(GAMES),
    matchmaking.pairing_decider(GAMES),
    matchmaking.QUEUE,
    matchmaking.INVITATION,
    matchmaking.PARTY,
]


class World:
    """Each kind has a line of commands and a log, as one partition does. `down` names the kinds unserved."""

    def __init__(self, content=CONTENT):
        self.sources = Sources(**PUBLISHED, matchmaking=content)
        self.sources.history = self._history
        self.deciders = {decider.kind: decider for decider in DECIDERS}
        self.at, self.down = 100 * DAY, set()
        self.states, self.changes, self.seen, self.alarms = {}, defaultdict(list), set(), {}
        self.commands, self.logs, self.cursors = defaultdict(deque), defaultdict(list), Counter()
        self._sent = 0

    def _history(self, stream, version):
        records = [each for each in self.logs["match"] if each.ok and each.stream == stream][:version]
        return [replace(each, events=msgspec.json.encode(each.events)) for each in records]

    def post(self, stream, command, actor):
        self._sent += 1
        envelope = Envelope(f"c{self._sent}", stream, actor, json.loads(msgspec.json.encode(command)))
        self.commands[stream.partition(".")[0]].append((envelope, self.at))

    def send(self, stream, command, actor=OPERATOR):
        """Decide it, and nothing that follows from it. Returns the refusal's code, or None."""
        self.post(stream, command, actor)
        kind = stream.partition(".")[0]
        while self.commands[kind]:
            self.decide(kind)
        error = self.logs[kind][-1].error
        return error and error.code

    def ask(self, player, command, kind="profile"):
        return self.send(stream_of(player, kind), command, player)

    def decide(self, kind):
        envelope, at = self.commands[kind].popleft()
        stream, decider = envelope.stream, self.deciders[kind]
        if (sender := (stream, envelope.actor, envelope.id)) in self.seen:
            return
        self.seen.add(sender)
        before, version = self.state(stream), len(self.changes[stream])
        outcome = handle(
            decider, before, envelope.command, Context(stream, version, sender[1], at, self.sources)
        )
        record = Record(FORMAT, envelope.id, stream, envelope.actor, version, at, "c", envelope.command, [])
        if isinstance(outcome, Refusal):
            self.logs[kind].append(replace(record, error=outcome))
            return
        change = outcome.change
        self.states[stream] = outcome.state
        self.changes[stream].append(change)
        if decider.alarm(outcome.state) != decider.alarm(before) or envelope.actor == clock.ACTOR:
            self.alarms[stream] = decider.alarm(outcome.state)
        events = json.loads(outcome.events_json)
        self.logs[kind].append(
            replace(record, version=change.version, events=events, undoes=change.undoes, redoes=change.redoes)
        )

    def react(self, kind):
        record, reaction = self.logs[kind][self.cursors[kind]], REACTIONS[kind]
        self.cursors[kind] += 1
        is_wanted = {event["type"] for event in record.events} & set(map(type_name, reaction.events))
        if is_wanted or (record.error and reaction.refusals):
            for partition, raw in address("matchmaking", record, reaction.react(record)):
                self.commands[partition.kind].append((read_envelope(raw), self.at))

    def steps(self):
        deciding = [
            (self.decide, kind) for kind, line in self.commands.items() if line and kind not in self.down
        ]
        return deciding + [
            (self.react, kind) for kind, log in self.logs.items() if self.cursors[kind] < len(log)
        ]

    def run(self, until=lambda: False):
        while not until() and (steps := self.steps()):
            step, kind = steps[0]
            step(kind)

    def ring(self):
        for stream, due in list(self.alarms.items()):
            if due is not None and due <= self.at:
                del self.alarms[stream]
                self.post(stream, clock.Wake(due), clock.ACTOR)

    def wait(self, seconds, until=lambda: False):
        end = self.at + round(seconds * 1000)
        self.run(until)
        while not until() and (
            dues := [due for due in self.alarms.values() if due is not None and due <= end]
        ):
            self.at = max(self.at, min(dues))
            self.ring()
            self.run(until)
        if not until():
            self.at = end

    def state(self, stream):
        return self.states.get(stream, self.deciders[stream.partition(".")[0]].initial)

    def events(self, prefix, event_type):
        streams = [changes for stream, changes in self.changes.items() if stream.startswith(prefix)]
        return [
            each for changes in streams for c in changes for each in c.events if isinstance(each, event_type)
        ]

    def profile(self, player):
        return self.state(stream_of(player, "profile"))

    def wallet(self, player):
        return self.state(stream_of(player, "wallet"))

    def result(self, player):
        return self.events(stream_of(player, "profile"), ResultRecorded)[-1]

    def matches(self):
        return [stream for stream in self.states if stream.startswith("match.")]

    def join(self, player, game="wager", mode="ladder", **options):
        self.send(stream_of(player, "profile"), ConfirmAccount())
        return self.ask(player, JoinQueue(game, mode, **options))

    def match(self, *players, **options):
        """Queue them, and return the first one's seating."""
        for player in players:
            assert self.join(player, **options) is None
        self.wait(80, until=lambda: not any(self.profile(player).open for player in players))
        return list(self.profile(players[0]).playing.values())[-1]

    def duel(self, winner, *losers, loot=0, extra=0, **options):
        seating = self.match(winner, *losers, **options)
        assert self.send(seating.match, Declare(seating.seat, loot, extra), winner) is None
        self.run()
        return seating.match

    def take_turns(self, stream, count):
        """Whoever is to move ends their turn, as the game's timeout move would."""
        for _ in range(count):
            match = self.state(stream)
            game = GAMES[match.created.game]
            seat = game.waiting(match.state)[0]
            assert self.send(stream, game.timeout(match.state, seat, None), match.created.seats[seat]) is None

    def differences(self):
        checks = [
            ledger.Books(),
            matchmaking.Settlements(),
            matchmaking.Payouts(),
            matchmaking.Pots(),
            matchmaking.Parties(),
        ]
        for stream, changes in self.changes.items():
            for check in checks:
                for change in changes if stream.partition(".")[0] in check.kinds else ():
                    check.see(stream, change)
        return [cause for check in checks for _, cause in check.differences(self.at + 1)]
