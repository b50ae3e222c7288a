"""An OpenID Connect provider on loopback, whose keys a test can replace."""

import asyncio
import itertools
import json
import time
from contextlib import asynccontextmanager

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

from runebus.operations.http.server import serving

CLIENT_ID = "our-game"


class Provider:
    def __init__(self):
        self.issuer = ""
        self.fetches = 0
        self.status = 200
        self.discovery = {}
        self.published = []
        self.asked, self.may_answer = asyncio.Event(), asyncio.Event()
        self.may_answer.set()
        self._numbers = itertools.count()
        self.rotate()

    def rotate(self, key=None, algorithm="ES256", *, publish=True):
        self.key, self.algorithm = key or ec.generate_private_key(ec.SECP256R1()), algorithm
        self.key_id = f"key-{next(self._numbers)}"
        if publish:
            jwk = jwt.get_algorithm_by_name(algorithm).to_jwk(self.key.public_key(), as_dict=True)
            self.published.append(jwk | {"kid": self.key_id, "alg": algorithm, "use": "sig"})

    def claims(self, subject="ann-at-provider", **changed):
        now = int(time.time())
        claims = {"iss": self.issuer, "sub": subject, "aud": CLIENT_ID, "iat": now, "exp": now + 3_600}
        claims |= {"email": "ann@mail.example"} | changed
        return {name: value for name, value in claims.items() if value is not None}

    def token(self, subject="ann-at-provider", **changed):
        return jwt.encode(self.claims(subject, **changed), self.key, self.algorithm, {"kid": self.key_id})

    async def app(self, scope, receive, send):
        if scope["path"] == "/keys":
            body = {"keys": self.published}
        else:
            self.fetches += 1
            self.asked.set()
            await self.may_answer.wait()
            body = {"issuer": self.issuer, "jwks_uri": f"{self.issuer}/keys"} | self.discovery
        await send({"type": "http.response.start", "status": self.status, "headers": []})
        await send({"type": "http.response.body", "body": json.dumps(body).encode()})


@asynccontextmanager
async def local_provider():
    provider = Provider()
    async with serving(provider.app, "127.0.0.1", 0) as url:
        provider.issuer = url.rstrip("/")
        try:
            yield provider
        finally:
            provider.may_answer.set()
