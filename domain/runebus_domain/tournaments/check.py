"""The audit of tournaments. It works from events alone, and shares no code with the rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from runebus_contracts import inventory, ledger, match
from runebus_contracts import tournaments as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.messages import Event
from runebus_contracts.players import owner_of
from runebus_contracts.tournaments import DRAW, FEE, PRIZE, REFUND, WIN
from runebus_domain.kernel import Change

_ESCROWS = ledger.escrow_of(f"{messages.KIND}.")

# By purpose and player.
Amounts = Counter[tuple[str, str]]


@dataclass
class _Seen:
    created: messages.TournamentCreated | None = None
    last_step: int = 0
    is_over: bool = False
    seeds: tuple[str, ...] = ()
    rounds: list[messages.RoundPaired] = field(default_factory=list)
    boards: dict[tuple[int, int], messages.BoardDecided] = field(default_factory=dict)
    # Those that have begun, and of whose end the tournament hasn't heard.
    awaited: set[str] = field(default_factory=set)
    standings: tuple[messages.EntrantStanding, ...] = ()
    paying: dict[str, int] = field(default_factory=dict)
    owed: Amounts = field(default_factory=Counter)
    moved: Amounts = field(default_factory=Counter)
    escrow: Counter[str] = field(default_factory=Counter)
    bundles_owed: dict[str, list[Bundle]] = field(default_factory=dict)
    bundles_given: dict[str, list[Bundle]] = field(default_factory=dict)


class Tournaments:
    def __init__(self, *, has_inventory: bool = True) -> None:
        self.kinds = (messages.KIND, match.KIND, ledger.KIND, *([inventory.KIND] if has_inventory else []))
        self._has_inventory = has_inventory
        self._seen: defaultdict[str, _Seen] = defaultdict(_Seen)
        self._seats: dict[str, tuple[str, ...]] = {}
        # By match: its ranks, and when it finished.
        self._results: dict[str, tuple[tuple[int, ...], int]] = {}

    def see(self, stream: str, change: Change) -> None:
        for event in change.events:
            if stream.startswith(f"{messages.KIND}."):
                _see_money(seen := self._at(stream, change), event)
                _see_play(seen, event)
            elif isinstance(event, match.MatchCreated) and messages.place_of(stream):
                self._seats[stream] = event.seats
            elif isinstance(event, match.MatchFinished) and stream in self._seats:
                self._results[stream] = (event.ranks, change.at)
            elif isinstance(event, ledger.Movement) and event.account.startswith(_ESCROWS):
                seen = self._at(event.account.removeprefix(ledger.ESCROW), change)
                seen.moved[event.purpose, owner_of(stream)] += event.amount
                seen.escrow[ledger.currency_of(event)] -= ledger.gain_of(event)
            elif isinstance(event, inventory.BundleGiven) and event.cause.startswith(f"{messages.KIND}."):
                given = self._at(event.cause, change).bundles_given
                given.setdefault(owner_of(stream), []).append(event.bundle)

    def _at(self, tournament: str, change: Change) -> _Seen:
        seen = self._seen[tournament]
        seen.last_step = max(seen.last_step, change.at)
        return seen

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        for stream, seen in sorted(self._seen.items()):
            faults = [*_faults_in_rounds(seen), *_faults_in_standings(seen)]
            # The streams are read one after another, so a recent step may show in one and not in another.
            if seen.last_step < settled_before:
                faults += (*self._faults_in_results(seen, settled_before), *_faults_in_money(seen))
                faults += _faults_in_bundles(seen) if self._has_inventory else ()
            yield from ((stream, fault) for fault in faults)

    def _faults_in_results(self, seen: _Seen, settled_before: int) -> Iterator[str]:
        for name in () if seen.is_over else sorted(seen.awaited):
            if name in self._results and self._results[name][1] < settled_before:
                yield f"it hasn't heard that {name} has finished"
        for board in (each for each in seen.boards.values() if each.outcome == "played"):
            assert seen.created is not None
            where, places = f"round {board.round}, board {board.board}", seen.created.seating.places
            if board.match is None or board.match not in self._results:
                yield f"{where} has a result, but {board.match} hasn't finished"
                continue
            first, second = (self._results[board.match][0][seat] for seat in places)
            halves = (DRAW, DRAW) if first == second else (WIN, 0) if first < second else (0, WIN)
            if (tuple(self._seats[board.match][seat] for seat in places), halves) != (
                board.players,
                board.halves,
            ):
                yield f"the result of {where} isn't that of {board.match}"

    def figures(self) -> dict[str, int]:
        all_seen = self._seen.values()
        prizes = [
            {each for why, each in seen.owed if why == PRIZE} | {*seen.bundles_owed} for seen in all_seen
        ]
        figures = {
            "tournaments": len(all_seen),
            "tournaments_open": sum(not seen.is_over or bool(seen.paying) for seen in all_seen),
            "tournament_prizes": sum(map(len, prizes)),
        }
        return figures if all_seen else {}


def _see_play(seen: _Seen, event: Event) -> None:
    match event:
        case messages.TournamentCreated():
            seen.created = event
        case messages.TournamentStarted():
            seen.seeds = event.seeds
        case messages.RoundPaired():
            seen.rounds.append(event)
        case messages.BoardBegan():
            seen.awaited.add(event.match)
        case messages.BoardReplayed():
            seen.awaited.discard(event.match)
            seen.boards.pop((event.round, event.board), None)
        case messages.BoardDecided():
            seen.awaited.discard(event.match or "")
            seen.boards[event.round, event.board] = event
        case messages.TournamentFinished():
            seen.is_over, seen.standings = True, event.standings
        case messages.TournamentCancelled():
            seen.is_over = True


def _see_money(seen: _Seen, event: Event) -> None:
    match event:
        case messages.FeeRequested():
            seen.paying[event.player] = event.amount
        case messages.FeeDeclined():
            seen.paying.pop(event.player, 0)
        case messages.EntrantJoined():
            seen.owed[FEE, event.player] += seen.paying.pop(event.player, 0)
        case messages.FeeRefunded():
            seen.owed[FEE, event.player] += seen.paying.pop(event.player, 0)
            seen.owed[REFUND, event.player] += event.amount
        case messages.PrizeAwarded():
            seen.owed[PRIZE, event.player] += event.amount + event.rake
            if event.bundle:
                seen.bundles_owed.setdefault(event.player, []).append(event.bundle)


def _faults_in_rounds(seen: _Seen) -> Iterator[str]:
    if (numbers := [each.round for each in seen.rounds]) != list(range(1, len(numbers) + 1)):
        yield f"each round must be paired once and in order, but they were paired as {numbers}"
    for paired in seen.rounds:
        seated = Counter(player for board in paired.boards for player in board) - Counter(seen.seeds)
        yield from (f"round {paired.round} has a board too many for {player}" for player in seated)
    met = Counter(tuple(sorted(board)) for paired in seen.rounds for board in paired.boards)
    for board in (each for each, count in met.items() if count > 1):
        yield f"{' and '.join(board)} met twice" if len(board) == 2 else f"{board[0]} had two byes"


def _faults_in_standings(seen: _Seen) -> Iterator[str]:
    if not seen.standings or seen.created is None:
        return
    if len(seen.boards) != sum(len(each.boards) for each in seen.rounds):
        yield "it finished before each board had its result"
    halves: Counter[str] = Counter()
    for board in seen.boards.values():
        halves.update(dict(zip(board.players, board.halves, strict=True)))
    if sorted(each.player for each in seen.standings) != sorted(seen.seeds):
        yield "the standings don't list each entrant once"
    for each in seen.standings:
        if each.points != (points := halves[each.player] / WIN):
            yield f"{each.player} has {each.points} points, but the results make {points:g}"
    if seen.created.terms.format == "knockout":
        final = seen.boards.get((len(seen.rounds), 1))
        if final is None or [each.player for each in seen.standings if each.rank == 1] != [final.winner]:
            yield "first place isn't the final's winner's"
    elif (order := [(each.rank, -each.points) for each in seen.standings]) != sorted(
        order
    ) or order != sorted(order, key=lambda each: each[1]):
        yield "the ranks don't follow the points"


def _faults_in_money(seen: _Seen) -> Iterator[str]:
    yield from (f"the entry fee of {player} has had no answer" for player in seen.paying)
    for purpose, player in sorted({*seen.owed, *seen.moved}):
        owed, moved = seen.owed[purpose, player], seen.moved[purpose, player]
        if owed != moved and player not in seen.paying:
            yield f"the {purpose.replace('_', ' ')} of {player} is {owed:,}, but their wallet has {moved:,}"
    for currency, amount in seen.escrow.items():
        if amount and (seen.is_over or seen.created is None):
            yield f"it isn't running, and its escrow holds {amount:,} {currency}"


def _faults_in_bundles(seen: _Seen) -> Iterator[str]:
    for player in sorted({*seen.bundles_owed, *seen.bundles_given}):
        owed, given = seen.bundles_owed.get(player, []), seen.bundles_given.get(player, [])
        if owed != given or len(given) > 1:
            yield f"{player} won {len(owed)} of its bundles, and was given {len(given)}, or another"
