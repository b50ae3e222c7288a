"""The Redis keys that backups leave out. Each of them expires."""

TRANSIENT = "rb:transient:"

# A sorted set of the gateways that have had a socket, by their last heartbeat.
GATEWAYS = TRANSIENT + "{gateways}"


class GatewayKeys:
    def __init__(self, token: str) -> None:
        prefix = f"{TRANSIENT}{{gateway.{token}}}:"
        # The set of players who have a socket there, and how often the gateway has written it.
        self.players = prefix + "players"
        self.writes = prefix + "writes"
        # A short stream of the signals for those players.
        self.signals = prefix + "signals"


class PersonalKeys:
    def __init__(self, player: str) -> None:
        # A sorted set of the names of the player's values, by when they expire.
        self.index = f"{TRANSIENT}{{{player}}}:personal"
        # While this exists, the player gets no new value.
        self.erased = f"{TRANSIENT}{{{player}}}:erased"

    def value(self, name: str) -> str:
        return f"{self.index}:{name}"
