from msgspec import Struct

from runebus_contracts.gateway import Role


class Viewer(Struct, frozen=True):
    """Whom a token stands for. `login` names the login that it came from; `expires` is in s since 1970."""

    actor: str
    role: Role
    login: str
    expires: int
    # Only a server's key has these. It counts as an operator, on the routes that ask for one of them.
    scopes: frozenset[str] | None = None

    @property
    def operator(self) -> str:
        """The actor of what they do as an operator. Names stay out of the log."""
        return f"operator.{self.actor.rpartition('.')[2]}"
