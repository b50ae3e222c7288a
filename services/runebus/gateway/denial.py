import structlog
from redis.exceptions import RedisError

from runebus.client import Refused
from runebus.errors import RunebusError
from runebus.gateway.accounts.players import NoSuchPlayer
from runebus.store.connection import StoreUnavailable
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import GatewayCode
from runebus_domain.kernel.versions import RulesNotInstalled

log = structlog.get_logger()


class Denied(RunebusError):
    """The gateway's refusal. With `retry_after`, the same request may work after that many seconds."""

    def __init__(self, code: str, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.refusal = Refusal(code, message)
        self.retry_after = retry_after


def busy(cause: str) -> Denied:
    return Denied(GatewayCode.BUSY, f"{cause}; try again shortly", 1.0)


class Outdated(Denied):
    """This gateway is older than the request needs. If a newer one runs, a socket should go and find it."""

    def __init__(self, *, has_successor: bool = False) -> None:
        super().__init__(
            GatewayCode.BUSY, "this gateway doesn't have the rules for that yet; try again shortly", 1.0
        )
        self.has_successor = has_successor


def denial_for(error: BaseException) -> Denied:
    """What a client is told of any failure. A fault's own text could hold a secret, so it is only logged."""
    if isinstance(error, Denied):
        return error
    if isinstance(error, NoSuchPlayer):
        return Denied(GatewayCode.NOT_FOUND, str(error))
    if isinstance(error, Refused):
        return Denied(error.refusal.code, error.refusal.message)
    if isinstance(error, RulesNotInstalled):
        return Outdated()
    if isinstance(error, RedisError | StoreUnavailable):
        log.debug("the store failed", cause=type(error).__name__)
        return busy("the store is away")
    log.error("the gateway failed on a request", exc_info=error)
    return Denied(Code.INTERNAL_ERROR, "the server failed on this request")
