"""An operator's gift. Its stream fixes what its name gives, and each player's stream records their share."""

from msgspec import Struct

from runebus_contracts import rewards as messages
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.ids import is_operator, is_service
from runebus_contracts.messages import Event
from runebus_contracts.players import stream_of
from runebus_contracts.rewards import RewardsCode
from runebus_domain.kernel import AggregateDecider, Context, SendCommand, acting_operator


class Gift(Struct, frozen=True):
    created: messages.GiftCreated | None = None


def cause_of(name: str) -> str:
    return f"{messages.SERVICE}:gift:{name}"


def delivery(name: str, gift: messages.GiftCreated, player: str) -> SendCommand:
    """Always the same command under the same id, which the bus applies to the player once."""
    command = messages.ReceiveGift(name, gift.bundle, gift.by, gift.reason)
    return SendCommand(stream_of(player, messages.KIND), command, f"gift:{name}:{player}", messages.ACTOR)


def _decide(gift: Gift, command: messages.CreateGift, context: Context) -> list[Event] | Refusal:
    if not (is_operator(context.actor) or is_service(context.actor)):
        return Refusal(Code.FORBIDDEN, "only a service or an operator may make a gift")
    if isinstance(by := acting_operator(command.by, context), Refusal):
        return by
    if gift.created is not None:
        return Refusal(RewardsCode.GIFT_EXISTS, "a gift has this name already")
    if not command.bundle:
        return Refusal(RewardsCode.EMPTY_GIFT, "a gift needs a currency, an item or a pack")
    return [messages.GiftCreated(command.bundle, by, command.reason)]


GIFT = AggregateDecider(
    kind=messages.GIFT,
    initial=Gift(),
    commands=[messages.CreateGift],
    events=[messages.GiftCreated],
    decide=_decide,
    evolve=lambda gift, event: Gift(event),
    has_ended=lambda gift: gift.created is not None,
)
