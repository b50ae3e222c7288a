"""The gateway's Redis keys. Accounts are plain hashes outside the log, so that a person can be erased."""

_ACCOUNTS = "rb:{accounts}:"

SECRET = _ACCOUNTS + "secret"
# From a name's folded form, and from a studio's own id, to the actor.
NAMES = _ACCOUNTS + "names"
EXTERNAL_IDS = _ACCOUNTS + "external"
# A short stream of the actors whose tokens every gateway must check again.
CHANGES = _ACCOUNTS + "changes"
# The prefix of the counters of login attempts, which expire by themselves.
ATTEMPTS = "rb:attempts"


def account(actor: str) -> str:
    return f"{_ACCOUNTS}player:{actor}"


def logins(actor: str) -> str:
    return f"{_ACCOUNTS}logins:{actor}"
