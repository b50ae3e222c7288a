"""What an account's name must be, beyond what every name must."""

from runebus.gateway.denial import Denied
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.gateway_http import MAX_NAME_CHARS, MIN_NAME_CHARS
from runebus_domain.kernel import names

# A name must not pass for an actor, in a narration or on a command line.
_ACTOR_PREFIXES = ("player.", "operator.", "service.", "bot.")


def account_name(typed: str) -> str:
    """The name as it is kept and shown."""
    name = names.tidy(typed)
    if len(name) <= MAX_NAME_CHARS and (fault := names.fault(name)):
        raise Denied(GatewayCode.BAD_NAME, f"a name {fault}")
    if not MIN_NAME_CHARS <= len(name) <= MAX_NAME_CHARS:
        raise Denied(GatewayCode.BAD_NAME, f"a name has {MIN_NAME_CHARS} to {MAX_NAME_CHARS} characters")
    if any(skeleton.startswith(_ACTOR_PREFIXES) for skeleton in names.skeletons(name)):
        raise Denied(GatewayCode.BAD_NAME, f"a name can't begin with {' or '.join(_ACTOR_PREFIXES)}")
    return name
