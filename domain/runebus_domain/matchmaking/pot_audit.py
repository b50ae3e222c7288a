"""The audit of pots: each wallet paid the fee, and got what the match's own result gives it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from runebus_contracts import ledger, match
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts.ledger import Purpose
from runebus_contracts.matchmaking import KIND as PROFILE
from runebus_contracts.matchmaking import ResultRecorded
from runebus_contracts.matchmaking_tickets import PotResult
from runebus_contracts.players import owner_of
from runebus_contracts.pots import Pot, Share
from runebus_domain.kernel import Change
from runebus_domain.matchmaking.pots import shares_by_seat
from runebus_domain.matchmaking.reactions import ACTOR

_OF_A_POT = (Purpose.ENTRY_FEE, Purpose.POT, Purpose.RAKE)


class Pots:
    kinds = (pairings.KIND, match.KIND, ledger.KIND, PROFILE)

    def __init__(self) -> None:
        # By match.
        self._pots: dict[str, tuple[Pot, tuple[str, ...]]] = {}
        self._endings: dict[str, match.MatchFinished] = {}
        self._settled: dict[str, int] = {}
        self._ended_at: dict[str, int] = {}
        self._returned: set[str] = set()
        self._voided: set[str] = set()
        # By match and player. Gains are then by purpose and currency.
        self._gains: defaultdict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)
        self._told: dict[tuple[str, str], PotResult] = {}

    def see(self, stream: str, change: Change) -> None:
        for event in change.events:
            match event:
                case ledger.Movement() if event.purpose in (*_OF_A_POT, Purpose.CORRECTION):
                    # An operator's own correction may name the match too. A void's comes from the service.
                    if event.purpose != Purpose.CORRECTION or change.actor == ACTOR:
                        self._note(
                            stream,
                            event.cause,
                            event.purpose,
                            ledger.currency_of(event),
                            ledger.gain_of(event),
                        )
                case ledger.CorrectionFellShort() if change.actor == ACTOR:
                    self._note(stream, event.cause, Purpose.CORRECTION, event.currency, -event.amount)
                case ResultRecorded(pot=PotResult() as told):
                    self._told[event.match, owner_of(stream)] = told
                case match.MatchFinished() if pairings.pairing_of(stream):
                    self._endings[stream], self._ended_at[stream] = event, change.at
                case pairings.PotShared(returned=True):
                    self._returned.add(pairings.match_of(stream))
                case pairings.PlayersSeated(terms) if terms.pot:
                    self._pots[pairings.match_of(stream)] = (terms.pot, event.seats)
                case pairings.PairingSettled() | pairings.MatchVoided():
                    if (name := pairings.match_of(stream)) in self._pots:
                        self._settled[name] = change.at
                        if isinstance(event, pairings.MatchVoided):
                            self._voided.add(name)

    def _note(self, wallet: str, cause: str, purpose: str, currency: str, gain: int) -> None:
        if pairings.pairing_of(cause):
            self._gains[cause, owner_of(wallet)][purpose, currency] += gain

    def differences(self, settled_before: int) -> Iterator[tuple[str, str]]:
        for name, at in self._settled.items():
            if at < settled_before and name in self._endings:
                yield from ((name, fault) for fault in self._faults_of(name))
        for (name, player), gains in self._gains.items():
            is_over = self._ended_at.get(name, settled_before) < settled_before
            if is_over and name not in self._pots and any(purpose in _OF_A_POT for purpose, _ in gains):
                yield name, f"it has no pot, but {player}'s wallet has entries for one"

    def _faults_of(self, name: str) -> Iterator[str]:
        (pot, players), ending = self._pots[name], self._endings[name]
        gains = {player: self._gains.get((name, player), Counter()) for player in players}
        paid = [-each[Purpose.ENTRY_FEE, pot.currency] for each in gains.values()]
        has_result = ending.reason not in match.NO_RESULT
        shares = shares_by_seat(pot, ending.ranks, ending.teams, ending.left) if has_result else None
        # An operator may have released a hold. Then whoever paid gets their fee back.
        is_returned = shares is None or (0 in paid and name in self._returned)
        for seat, player in enumerate(players):
            fee = 0 if shares is None or (is_returned and not paid[seat]) else pot.fee
            share = Share(fee, 0) if shares is None or is_returned else shares[seat]
            owed = {
                Purpose.ENTRY_FEE: -fee,
                Purpose.POT: share.amount + share.rake,
                Purpose.RAKE: -share.rake,
                Purpose.CORRECTION: fee - share.amount if name in self._voided else 0,
            }
            due = {(str(purpose), pot.currency): amount for purpose, amount in owed.items()}
            for purpose, currency in sorted({*due, *gains[player]}):
                if (found := gains[player][purpose, currency]) != (amount := due.get((purpose, currency), 0)):
                    yield f"{player}'s {purpose} is {found:+,} {currency}, and should be {amount:+,}"
            result = PotResult(pot.currency, pot.fee, pot.fee if is_returned else share.amount, is_returned)
            if self._told.get((name, player)) != result:
                yield f"{player}'s result doesn't say that they got {result.won:,} {pot.currency}"

    def figures(self) -> dict[str, int]:
        return {"pots_settled": len(self._settled)} if self._settled else {}
