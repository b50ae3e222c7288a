import unicodedata

from runebus.gateway.denial import Denied
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.gateway_http import MAX_NAME_CHARS, MIN_NAME_CHARS

# A name must not pass for an actor, in a narration or on a command line.
_ACTOR_PREFIXES = ("player.", "operator.", "service.", "bot.")


def tidy_name(name: str) -> str:
    """The name as it is kept and shown."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not MIN_NAME_CHARS <= len(name) <= MAX_NAME_CHARS:
        raise Denied(GatewayCode.BAD_NAME, f"a name has {MIN_NAME_CHARS} to {MAX_NAME_CHARS} characters")
    if not name.isprintable():
        raise Denied(GatewayCode.BAD_NAME, "a name can't hold control or invisible characters")
    if name_key(name).startswith(_ACTOR_PREFIXES):
        raise Denied(GatewayCode.BAD_NAME, f"a name can't begin with {' or '.join(_ACTOR_PREFIXES)}")
    return name


def name_key(name: str) -> str:
    """Names that differ only in case, spacing or Unicode form are the same name."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(folded.split()).encode(errors="replace").decode()
