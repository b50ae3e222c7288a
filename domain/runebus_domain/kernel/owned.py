"""An aggregate that belongs to one player, such as a wallet: who may command it is settled here, once."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.ids import is_operator, is_service
from runebus_contracts.messages import Command, PlayerCommand, type_name
from runebus_contracts.players import BAD_AMOUNT, owner_of
from runebus_domain.kernel.aggregate import AggregateDecider
from runebus_domain.kernel.decider import Context, Decision

S = TypeVar("S")

_AT_AN_AMOUNT = re.compile(r"^\w+: (\S+\.)?(amount|copies|packs): expected ")


class OwnedDecider(AggregateDecider[S]):
    """A `PlayerCommand` is for the owner, and any other for a service. An operator may send either."""

    def decide(self, state: S, command: Command, context: Context) -> Decision | Refusal:
        if isinstance(command, PlayerCommand):
            is_allowed, who = context.actor == owner_of(context.stream), f"the {self.kind}'s owner"
        else:
            is_allowed, who = is_service(context.actor), "a service"
        if not (is_allowed or is_operator(context.actor)):
            return Refusal(Code.FORBIDDEN, f"only {who} or an operator may send {type_name(command)}")
        return super().decide(state, command, context)

    def read_command(self, state: S, command: Mapping[str, Any]) -> Command | Refusal:
        read = super().read_command(state, command)
        if isinstance(read, Refusal) and _AT_AN_AMOUNT.search(read.message):
            return Refusal(BAD_AMOUNT, read.message)
        return read


def acting_operator(by: str | None, context: Context) -> str | Refusal:
    """Whose name goes on a grant or a correction: the sender's, or the one that a service acts for."""
    if not is_operator(context.actor):
        return by or Refusal(Code.FORBIDDEN, "a service must name the operator that it acts for, in `by`")
    if by not in (None, context.actor):
        return Refusal(Code.FORBIDDEN, "an operator can't act in another's name")
    return context.actor
