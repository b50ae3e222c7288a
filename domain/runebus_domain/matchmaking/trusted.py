from typing import TypeVar

from runebus_contracts.errors import Code, Refusal
from runebus_contracts.ids import is_operator, is_service
from runebus_contracts.messages import Command
from runebus_domain.kernel import AggregateDecider, Context, Decision

S = TypeVar("S")

STALE_ALARM = Refusal(Code.STALE_ALARM, "the alarm has been moved or is no longer needed")


class TrustedDecider(AggregateDecider[S]):
    """An aggregate that no player may command."""

    def decide(self, state: S, command: Command, context: Context) -> Decision | Refusal:
        if not (is_service(context.actor) or is_operator(context.actor)):
            return Refusal(Code.FORBIDDEN, f"only a service or an operator may command a {self.kind}")
        return super().decide(state, command, context)
