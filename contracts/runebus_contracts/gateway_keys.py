"""The gateway's Redis keys. Accounts are plain hashes outside the log, so that a person can be erased."""

_ACCOUNTS = "rb:{accounts}:"

SECRET = _ACCOUNTS + "secret"
# From a name's folded form, and from a studio's own id, to the actor.
NAMES = _ACCOUNTS + "names"
EXTERNAL_IDS = _ACCOUNTS + "external"
# From the digest of a person's id at an OpenID Connect provider to the actor.
LINKS = _ACCOUNTS + "links"
# From the id of a server's key to its scopes and its hash.
SERVER_KEYS = _ACCOUNTS + "keys"
# A sorted set of `<skeleton>\t<actor>`, for every name.
SKELETONS = _ACCOUNTS + "skeletons"
# A sorted set of every ending of every name, to find a player by a part of one.
NAME_ENDINGS = _ACCOUNTS + "endings"
# A stream of every `Announcement`, which is never trimmed.
ANNOUNCEMENTS = _ACCOUNTS + "announcements"
# A stream of each player's actor and the time at which their account was made, which is never trimmed.
ARRIVALS = _ACCOUNTS + "arrivals"
# The set of erased actors, and a hash of those that a server's files may still hold, with the erasure's time.
ERASED = _ACCOUNTS + "erased"
ERASING = _ACCOUNTS + "erasing"
# A sorted set of the actors who are suspended for a time, by its end.
SUSPENSIONS = _ACCOUNTS + "suspensions"
# A hash of the steps by which older accounts have been brought up to date.
UPGRADES = _ACCOUNTS + "upgrades"
# A short stream of the actors whose tokens every gateway must check again.
CHANGES = _ACCOUNTS + "changes"
# The prefix of the counters of login attempts, which expire by themselves.
ATTEMPTS = "rb:attempts"
# The prefix of an account's fields that are logins. A key of their own would double what a guest takes.
LOGIN = "login:"
# The prefix of an account's fields that are links. The issuer follows it, and the value is the digest.
LINK = "link:"


def account(actor: str) -> str:
    return f"{_ACCOUNTS}player:{actor}"


def listener(name: str, partition: int) -> str:
    """A service's cursor in the announcements."""
    return f"{_ACCOUNTS}listener:{name}.{partition}"


def logins(actor: str) -> str:
    """The logins that 0.1.0 began. The archiver, or the account's next login, moves them into it."""
    return f"{_ACCOUNTS}logins:{actor}"
