from runebus_contracts.messages import Event
from runebus_domain.kernel import Context


def predates(event: type[Event], context: Context) -> bool:
    """Whether `audit` is deciding a record again that was stored before decisions had this event."""
    return bool(context.stored) and not any(isinstance(each, event) for each in context.stored)
