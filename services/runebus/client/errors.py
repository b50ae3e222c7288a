from runebus.errors import RunebusError
from runebus_contracts.errors import Refusal


class Refused(RunebusError):
    """Raised by calls that have no record to return a refusal in."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(f"{refusal.code}: {refusal.message}")
        self.refusal = refusal


class InvalidCommand(Refused):
    """The bus would refuse the envelope, so it was not sent."""


class OutcomeUnknown(RunebusError):
    """No outcome came in time. The command may yet be applied: send it again with `id` to find out."""

    def __init__(self, stream: str, id: str, cause: str) -> None:
        super().__init__(f"no outcome yet for command {id} on {stream}: {cause}")
        self.stream = stream
        self.id = id
