"""A small service, as a studio would write one. A poll is closed by its one vote."""

from msgspec import Struct

from runebus.extension import Aggregate, AggregateDecider, Reactor, SendCommand, Service, events_in
from runebus.extension.tables import Section, Shown, StoredTable
from runebus_contracts.match import MatchFinished
from runebus_domain.kernel import Command, Event


class Vote(Command, frozen=True):
    choice: str
    note: str = ""


class Voted(Event, frozen=True):
    choice: str
    note: str


class VoteRow(Struct):
    poll: str
    choice: str


POLL = AggregateDecider(
    kind="poll",
    initial=0,
    commands=[Vote],
    events=[Voted],
    decide=lambda votes, command, context: [Voted(command.choice, command.note)],
    evolve=lambda votes, event: votes + 1,
    has_ended=bool,
)


async def vote_rows(record, store):
    for voted in events_in(record, Voted):
        yield VoteRow(record.stream, voted.choice)


def vote_on_match(record):
    yield SendCommand(record.stream.replace("match", "poll", 1), Vote("rematch", "a secret"))


def count_votes(query):
    return query("SELECT count(*) FROM votes")[0][0]


VOTES = StoredTable("votes", "each vote", row=VoteRow, kind="poll", rows=vote_rows)
SERVICE = Service(
    "polls",
    aggregates=[Aggregate(POLL, analysts=Shown(["choice"]))],
    reactors=[Reactor("match", vote_on_match, events=[MatchFinished])],
    tables=[VOTES],
    stats=[Section("votes", shape=int, figures=count_votes, text=lambda votes: [f"Cast: {votes}"])],
)
