"""The socket protocol, with no socket: messages go in through `receive`, and come out on a `Wire`."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from functools import partial

import msgspec
from msgspec.structs import replace

from runebus.gateway.accounts.logins import expired
from runebus.gateway.clock import now_ms
from runebus.gateway.denial import Denied, Outdated, denial_for
from runebus.gateway.gateway import Gateway
from runebus.gateway.socket.outbox import Outbox, Wire
from runebus.gateway.socket.signals import SignalSubscription
from runebus.gateway.subscriptions.subscription import Subscription
from runebus.gateway.subscriptions.visibility import locate
from runebus.gateway.viewer import Viewer
from runebus_contracts import gateway as wire
from runebus_contracts.bounded_json import decode_bounded
from runebus_contracts.envelope import Envelope, salvage_address
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.signals import SIGNALS

# A client that goes on through this many refusals in a row for its rate is not listening.
MAX_STRIKES = 1_000

_MESSAGE: msgspec.json.Decoder[wire.ClientMessage] = msgspec.json.Decoder(wire.ClientMessage)
_SUBSCRIPTION = re.compile(rb'"subscription"\s*:\s*([0-9]{1,16})(?:\.0+)?\s*[,}]')


class Session:
    __slots__ = (
        "_actor",
        "_claims",
        "_gateway",
        "_strikes",
        "_subscriptions",
        "_timer",
        "_turn",
        "_viewer",
        "outbox",
    )

    def __init__(self, gateway: Gateway, out: Wire) -> None:
        self.outbox = Outbox(out)
        self._gateway = gateway
        self._actor: str | None = None
        self._claims: tuple[str, str, int] | None = None
        self._viewer: Viewer | None = None
        self._subscriptions: dict[int, Subscription | SignalSubscription] = {}
        self._turn = asyncio.Lock()
        self._strikes = 0
        self._timer = asyncio.get_running_loop().call_later(wire.HELLO_SECONDS, self._run_out)

    def receive(self, raw: bytes) -> Callable[[], Awaitable[None]] | None:
        """Returns what is left to do if the store must be asked. Await that before the next message."""
        if self.outbox.closed is not None:
            return None
        message = decode_bounded(raw, _MESSAGE, GatewayCode.BAD_REQUEST, wire.MAX_MESSAGE_BYTES)
        try:
            if (viewer := self._viewer) is not None:
                self._gateway.rates.charge(viewer.actor)
                self._strikes = 0
                if type(message) is wire.Send:
                    if (submitter := self._gateway.submitter).at_once(viewer, message, self.outbox.send):
                        return None
                    return partial(
                        self._finish, raw, message, submitter.as_player, viewer, message, self.outbox.send
                    )
            if isinstance(message, Refusal):
                raise Denied(message.code, message.message)
            if isinstance(message, wire.Hello):
                return partial(self._finish, raw, message, self._greet, message.token)
            if viewer is None:
                raise Denied(GatewayCode.UNAUTHENTICATED, "say hello with a token first")
            self._handle(viewer, message)
        except Exception as error:
            self._refuse(raw, message, denial_for(error))
        return None

    async def check_again(self) -> None:
        assert self._claims is not None
        try:
            viewer = await self._gateway.logins.viewer(*self._claims)
        except Denied as denial:
            self.outbox.turn_away(denial)
        else:
            if self._viewer is not None and viewer.role != self._viewer.role:
                # Its subscriptions were granted to the old role.
                self.outbox.turn_away(Denied(GatewayCode.BUSY, "your role has changed; connect again", 0.0))

    def close(self) -> None:
        """Call it when the socket has gone."""
        self._timer.cancel()
        self.outbox.close(1000)
        for id in list(self._subscriptions):
            self._unsubscribe(id)
        if self._actor is not None:
            self._gateway.presence.leave(self._actor, self)
            self._actor = None

    async def _finish(
        self,
        raw: bytes,
        message: wire.ClientMessage,
        work: Callable[..., Awaitable[None]],
        *arguments: object,
    ) -> None:
        try:
            await work(*arguments)
        except Exception as error:
            self._refuse(raw, message, denial_for(error))

    def _handle(self, viewer: Viewer, message: wire.ClientMessage) -> None:
        if isinstance(message, wire.Subscribe):
            self._subscribe(viewer, message)
        elif isinstance(message, wire.Unsubscribe):
            self._unsubscribe(message.subscription)
        else:
            self.outbox.send(wire.Pong(now_ms()))

    async def _greet(self, token: str) -> None:
        gateway = self._gateway
        claims = actor, _, expires = gateway.logins.claims(token)
        if self._actor is None:
            gateway.rates.charge(actor)
            # Before the store is asked, so that a revocation can't fall between the two.
            gateway.presence.arrive(actor, self)
            self._actor = actor
        elif actor != self._actor:
            raise Denied(Code.FORBIDDEN, "a socket serves one player; open another")
        self._claims = claims
        self._viewer = viewer = await gateway.logins.viewer(*claims)
        now = time.time()
        self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(expires - now, self._run_out)
        streams = {name: own for name, kind in gateway.kinds.items() if (own := kind.own(viewer))}
        self.outbox.send(wire.Welcome(actor, viewer.role, streams, int(expires - now), now_ms()))

    def _subscribe(self, viewer: Viewer, request: wire.Subscribe) -> None:
        found = None if request.stream == SIGNALS else locate(self._gateway.kinds, viewer, request.stream)
        self._unsubscribe(request.subscription)
        if len(self._subscriptions) >= wire.MAX_SUBSCRIPTIONS:
            raise Denied(
                GatewayCode.TOO_MANY_SUBSCRIPTIONS, f"a socket may follow {wire.MAX_SUBSCRIPTIONS} streams"
            )
        if found is None:
            signals = self._gateway.presence.signals
            self._subscriptions[request.subscription] = SignalSubscription(
                signals, viewer.actor, request, self.outbox
            )
            return
        kind, stream = found
        self._subscriptions[request.subscription] = Subscription(
            self._gateway,
            viewer,
            kind,
            replace(request, stream=stream),
            self.outbox,
            self._turn,
            self._unsubscribe,
        )

    def _unsubscribe(self, id: int) -> None:
        if (subscription := self._subscriptions.pop(id, None)) is not None:
            subscription.end()

    def _refuse(self, raw: bytes, message: wire.ClientMessage | Refusal, denial: Denied) -> None:
        refusal, wait = denial.refusal, denial.retry_after
        self._strikes += refusal.code == GatewayCode.RATE_LIMITED
        is_in_vain = self._strikes > MAX_STRIKES or (isinstance(denial, Outdated) and denial.has_successor)
        if self._viewer is None or isinstance(message, wire.Hello) or is_in_vain:
            self.outbox.turn_away(denial)
            return
        # Whoever sent a broken message still waits for an answer under its id.
        command = salvage_address(raw) if isinstance(message, Refusal) else message
        if isinstance(command, wire.Send | Envelope) and command.id:
            self.outbox.send(wire.Outcome(command.id, command.stream, error=refusal, retry_after=wait))
        elif found := _SUBSCRIPTION.search(raw):
            self._unsubscribe(int(found[1]))
            self.outbox.send(wire.Problem(refusal, int(found[1]), wait))
        else:
            self.outbox.send(wire.Problem(refusal, None, wait))

    def _run_out(self) -> None:
        silent = Denied(GatewayCode.UNAUTHENTICATED, f"no hello came in {wire.HELLO_SECONDS} s")
        self.outbox.turn_away(silent if self._viewer is None else expired())
