"""Asks about a new ticket's deck and runes, so that its player needn't wait for an opponent to be refused.

An answer has only its `cause` to go by, so that names the ticket's entry and the least stake.
"""

import re
from collections.abc import Iterator

from runebus_contracts import gacha, ledger, matchmaking
from runebus_contracts.errors import Refusal
from runebus_contracts.players import stream_of
from runebus_domain.kernel import SendCommand
from runebus_domain.matchmaking.profile.fair_play import why_too_poor

_CAUSE = re.compile(r"ticket:([0-9]{1,15}):([0-9]{1,15})")


def ask(player: str, checks: matchmaking.ChecksRequested) -> Iterator[SendCommand]:
    cause = f"ticket:{checks.entry}:{checks.least}"
    if checks.deck is not None:
        yield SendCommand(stream_of(player, gacha.KIND), gacha.CopyDeck(checks.deck, checks.game, cause))
    if checks.least:
        yield SendCommand(stream_of(player, ledger.KIND), ledger.ReadBalance(cause))


def hear(player: str, answer: gacha.DeckCopyDeclined | ledger.BalanceRead) -> Iterator[SendCommand]:
    if (asked := _CAUSE.fullmatch(answer.cause)) is None:
        return
    entry, least = map(int, asked.groups())
    fault = (
        why_too_poor(answer.available, least)
        if isinstance(answer, ledger.BalanceRead)
        else Refusal(answer.code, answer.message)
    )
    if fault is not None:
        closing = matchmaking.ReturnTicket(entry, None, "close", fault.code, fault.message)
        yield SendCommand(stream_of(player, matchmaking.KIND), closing)
