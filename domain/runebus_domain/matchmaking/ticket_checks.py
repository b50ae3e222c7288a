"""Asks about a new ticket's deck and money, so that its player needn't wait for an opponent to be refused.

An answer has only its `cause` to go by, so that names the ticket's entry and the least stake or the fee.
"""

import re
from collections.abc import Iterator

from runebus_contracts import gacha, ledger, matchmaking
from runebus_contracts.errors import Refusal
from runebus_contracts.players import stream_of
from runebus_domain.kernel import SendCommand
from runebus_domain.matchmaking.pots import why_unaffordable
from runebus_domain.matchmaking.profile.fair_play import why_too_poor

_CAUSE = re.compile(r"ticket:([0-9]{1,15}):([0-9]{1,15})(:fee)?")


def ask(player: str, checks: matchmaking.ChecksRequested) -> Iterator[SendCommand]:
    cause = f"ticket:{checks.entry}:{checks.least}{':fee' if checks.fee_in else ''}"
    if checks.deck is not None:
        yield SendCommand(stream_of(player, gacha.KIND), gacha.CopyDeck(checks.deck, checks.game, cause))
    if checks.least:
        yield SendCommand(
            stream_of(player, ledger.KIND), ledger.ReadBalance(cause, checks.fee_in or ledger.RUNES)
        )


def hear(player: str, answer: gacha.DeckCopyDeclined | ledger.BalanceRead) -> Iterator[SendCommand]:
    if (asked := _CAUSE.fullmatch(answer.cause)) is None:
        return
    entry, least = int(asked[1]), int(asked[2])
    fault: Refusal | None
    if not isinstance(answer, ledger.BalanceRead):
        fault = Refusal(answer.code, answer.message)
    elif asked[3]:
        fault = why_unaffordable(answer.available, least, answer.currency)
    else:
        fault = why_too_poor(answer.available, least)
    if fault is not None:
        closing = matchmaking.ReturnTicket(entry, None, "close", fault.code, fault.message)
        yield SendCommand(stream_of(player, matchmaking.KIND), closing)
