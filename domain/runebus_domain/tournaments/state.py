"""A tournament's state. Its maps are persistent, so an entry or a result costs the same in any field."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from rpds import HashTrieMap

from runebus_contracts import tournaments as messages
from runebus_contracts.messages import Event
from runebus_contracts.players import is_player
from runebus_contracts.tournaments import Outcome, Status, TournamentTerms, WhyLeft


class Entrant(Struct, frozen=True, omit_defaults=True):
    """`entry` orders the entrants until they have seeds. `timeouts` counts losses on time in a row."""

    player: str
    entry: int
    deck: str | None = None
    checked_in: bool = False
    seed: int = 0
    left: WhyLeft | None = None
    knocked_out: bool = False
    timeouts: int = 0


class EarlierMatch(Struct, frozen=True):
    match: str
    why: messages.WhyReplayed


class Board(Struct, frozen=True, omit_defaults=True):
    """A pair in a round, or a bye. `ordered` is its latest match, which exists once it has `begun`."""

    players: tuple[str, ...]
    ordered: str | None = None
    attempts: int = 0
    begun: bool = False
    decks: dict[str, str] = {}
    earlier: tuple[EarlierMatch, ...] = ()
    outcome: Outcome | None = None
    halves: tuple[int, ...] = ()
    winner: str | None = None

    @property
    def match(self) -> str | None:
        return self.ordered if self.begun else None


class Progress(Struct, frozen=True, omit_defaults=True):
    """All of a tournament but its maps. `to_pair` has the seeds of a Swiss round that waits for its pairs."""

    created: messages.TournamentCreated
    status: Status
    starts_at: int | None
    check_in_since: int = 0
    pool: int = 0
    seeds: tuple[str, ...] = ()
    round_count: int = 0
    open_boards: int = 0
    to_pair: tuple[int, ...] = ()
    resumes_at: int | None = None
    next_edition: str | None = None
    prizes: tuple[messages.PrizeAwarded, ...] = ()
    ended_at: int | None = None
    cancelled: messages.TournamentCancelled | None = None


class Tournament(Struct, frozen=True):
    """`paying` has those whose wallets haven't answered. Each round has its boards by number."""

    progress: Progress
    entrants: "HashTrieMap[str, Entrant]"
    paying: "HashTrieMap[str, messages.FeeRequested]"
    rounds: "tuple[HashTrieMap[int, Board], ...]" = ()

    @property
    def terms(self) -> TournamentTerms:
        return self.progress.created.terms

    @property
    def is_open(self) -> bool:
        return self.progress.status in ("registering", "checking_in")

    @property
    def is_over(self) -> bool:
        return self.progress.status in ("finished", "cancelled")

    def in_order(self) -> list[Entrant]:
        """By seed, or before the draw as they entered."""
        return sorted(self.entrants.values(), key=lambda each: (each.seed, each.entry))

    def people(self) -> list[Entrant]:
        return [each for each in self.in_order() if is_player(each.player)]

    def boards(self, round: int) -> list[Board]:
        boards = self.rounds[round - 1]
        return [boards[number] for number in range(1, len(boards) + 1)]

    def all_boards(self) -> list[list[Board]]:
        return [self.boards(round) for round in range(1, len(self.rounds) + 1)]


class Snapshot(Struct, frozen=True):
    progress: Progress
    entrants: list[Entrant]
    paying: dict[str, messages.FeeRequested]
    rounds: list[list[Board]]


def to_snapshot(state: Tournament | None) -> Snapshot | None:
    if state is None:
        return None
    return Snapshot(state.progress, state.in_order(), dict(sorted(state.paying.items())), state.all_boards())


def from_snapshot(stored: Snapshot) -> Tournament:
    return Tournament(
        stored.progress,
        HashTrieMap({each.player: each for each in stored.entrants}),
        HashTrieMap(stored.paying),
        tuple(HashTrieMap(dict(enumerate(boards, 1))) for boards in stored.rounds),
    )


class Draft:
    """The events of one decision so far, and the state after them."""

    def __init__(self, state: Tournament) -> None:
        self.state = state
        self.events: list[Event] = []

    def add(self, *events: Event) -> None:
        for event in events:
            self.state = evolve(self.state, event)
            self.events.append(event)


def evolve(state: Tournament | None, event: Event) -> Tournament:
    if isinstance(event, messages.TournamentCreated):
        entries = enumerate(event.bots, -len(event.bots))
        bots = {bot: Entrant(bot, entry, checked_in=True) for entry, bot in entries}
        progress = Progress(event, "registering", event.terms.starts_at)
        return Tournament(progress, HashTrieMap(bots), HashTrieMap())
    assert state is not None
    return _on_board(state, event) or _on_entry(state, event) or _on_progress(state, event)


def _on_entry(state: Tournament, event: Event) -> Tournament | None:
    match event:
        case messages.FeeRequested():
            return replace(state, paying=state.paying.insert(event.player, event))
        case messages.FeeRefunded() if event.player not in state.paying:
            return _with(state, pool=state.progress.pool - event.amount)
        case messages.FeeDeclined() | messages.FeeRefunded():
            return replace(state, paying=state.paying.remove(event.player))
        case messages.EntrantJoined(player):
            entrant = Entrant(player, event.entry, event.deck, state.progress.status == "checking_in")
            entrants, paying = state.entrants.insert(player, entrant), state.paying.discard(player)
            state = replace(state, entrants=entrants, paying=paying)
            return _with(state, pool=state.progress.pool + state.terms.fee)
        case messages.EntrantCheckedIn():
            return _with_entrant(state, event.player, checked_in=True)
        case messages.EntrantLeft() if state.is_open:
            return replace(state, entrants=state.entrants.remove(event.player))
        case messages.EntrantLeft():
            return _with_entrant(state, event.player, left=event.why)
    return None


def _on_progress(state: Tournament, event: Event) -> Tournament:
    match event:
        case messages.CheckInOpened():
            return _with(state, status="checking_in", starts_at=event.starts_at, check_in_since=event.at)
        case messages.NextEditionOrdered():
            return _with(state, next_edition=event.tournament)
        case messages.NextEditionRefused():
            return _with(state, next_edition=None)
        case messages.TournamentStarted(seeds, rounds, at):
            seeded = {each: replace(state.entrants[each], seed=seed) for seed, each in enumerate(seeds)}
            state = replace(state, entrants=HashTrieMap(seeded))
            return _with(state, status="running", starts_at=at, seeds=seeds, round_count=rounds)
        case messages.BreakBegan():
            return _with(state, resumes_at=event.until)
        case messages.PairsRequested():
            to_pair = tuple(each.seed for each in state.in_order() if not each.left)
            return _with(state, to_pair=to_pair, resumes_at=None)
        case messages.RoundPaired():
            boards = HashTrieMap(dict(enumerate(map(Board, event.boards), 1)))
            state = replace(state, rounds=(*state.rounds, boards))
            return _with(state, open_boards=len(boards), to_pair=(), resumes_at=None)
        case messages.PrizeAwarded():
            return _with(state, prizes=(*state.progress.prizes, event))
        case messages.TournamentFinished():
            return _with(state, status="finished", ended_at=event.at, to_pair=(), resumes_at=None)
        case messages.TournamentCancelled():
            state = _with(state, to_pair=(), resumes_at=None)
            return _with(state, status="cancelled", ended_at=event.at, cancelled=event)
    return state


def _on_board(state: Tournament, event: Event) -> Tournament | None:
    match event:
        case messages.MatchesOrdered(round):
            for order in event.orders:
                attempts = state.rounds[round - 1][order.board].attempts + 1
                changes = {"players": order.players, "ordered": order.match, "decks": order.decks}
                state = _with_board(state, round, order.board, attempts=attempts, begun=False, **changes)
            return state
        case messages.BoardBegan():
            return _with_board(state, event.round, event.board, begun=True, decks={})
        case messages.BoardReplayed(round, number):
            earlier = (*state.rounds[round - 1][number].earlier, EarlierMatch(event.match, event.why))
            return _with_result(state, round, number, None, (), None, earlier=earlier, begun=False)
        case messages.BoardDecided(round, number):
            for player in event.players if event.outcome == "played" else ():
                timeouts = state.entrants[player].timeouts + 1 if player == event.timed_out else 0
                state = _with_entrant(state, player, timeouts=timeouts)
            return _with_result(state, round, number, event.outcome, event.halves, event.winner)
    return None


def _with_result(
    state: Tournament,
    round: int,
    number: int,
    outcome: Outcome | None,
    halves: tuple[int, ...],
    winner: str | None,
    **changes: Any,
) -> Tournament:
    board = state.rounds[round - 1][number]
    for player in board.players if state.terms.format == "knockout" else ():
        state = _with_entrant(state, player, knocked_out=winner not in (None, player))
    opened = (outcome is None) - (board.outcome is None)
    state = _with(state, open_boards=state.progress.open_boards + opened)
    return _with_board(state, round, number, outcome=outcome, halves=halves, winner=winner, **changes)


def _with(state: Tournament, **changes: Any) -> Tournament:
    return replace(state, progress=replace(state.progress, **changes))


def _with_entrant(state: Tournament, player: str, /, **changes: Any) -> Tournament:
    return replace(state, entrants=state.entrants.insert(player, replace(state.entrants[player], **changes)))


def _with_board(state: Tournament, round: int, number: int, **changes: Any) -> Tournament:
    boards = state.rounds[round - 1]
    boards = boards.insert(number, replace(boards[number], **changes))
    return replace(state, rounds=(*state.rounds[: round - 1], boards, *state.rounds[round:]))
