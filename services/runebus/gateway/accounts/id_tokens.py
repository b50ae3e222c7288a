"""Checks the ID tokens of the OpenID Connect providers that the gateway was told to trust."""

import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import jwt

from runebus.gateway.accounts.issuers import client_ids_by_issuer
from runebus.gateway.accounts.provider_keys import ALGORITHMS, ProviderKeys
from runebus.gateway.denial import Denied
from runebus_contracts.gateway import GatewayCode

# For a provider whose clock differs from ours.
LEEWAY_SECONDS = 60

_CAUSES: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: "has expired",
    jwt.ImmatureSignatureError: "is not valid yet",
    jwt.InvalidAudienceError: "is for another application",
    jwt.InvalidAlgorithmError: "is signed with another algorithm than its key's",
    jwt.InvalidSignatureError: "has a wrong signature",
}


class Identity(NamedTuple):
    """A person at a provider. `digest` is all that is kept of the token: no address, and no name."""

    issuer: str
    digest: str


class IdTokens:
    def __init__(self, settings: Iterable[str]) -> None:
        self.client_ids = client_ids_by_issuer(settings)
        self._keys = {issuer: ProviderKeys(issuer) for issuer in self.client_ids}

    async def identity(self, id_token: str, nonce: str | None = None) -> Identity:
        """Raises `Denied`. A token only chooses among the configured issuers, and never names an address."""
        if not self.client_ids:
            raise Denied(GatewayCode.NOT_FOUND, "this server has no sign-in provider; see --oidc")
        token = id_token.strip().encode(errors="replace")
        try:
            unchecked = jwt.decode_complete(token, options={"verify_signature": False})
            issuer, header = self._issuer_of(unchecked["payload"]), unchecked["header"]
            if str(header.get("alg")) not in ALGORITHMS:
                raise _refused("isn't signed with a public-key algorithm")
            if (key := await self._keys[issuer].find(header.get("kid"))) is None:
                raise _refused("is signed with a key that its provider doesn't publish")
            claims = jwt.decode(
                token,
                key,
                [key.algorithm_name],
                {"require": ["sub", "aud", "exp", "iat"]},
                audience=self.client_ids[issuer],
                leeway=LEEWAY_SECONDS,
            )
        except jwt.MissingRequiredClaimError as error:
            raise _refused(f"has no `{error.claim}`") from None
        except (jwt.PyJWTError, RecursionError) as error:
            raise _refused(_CAUSES.get(type(error), "can't be read")) from None
        self._check_holder(issuer, claims)
        if nonce is not None and claims.get("nonce") != nonce:
            raise _refused("doesn't have the `nonce` that was given")
        subject = f"{issuer} {claims['sub']}".encode(errors="surrogatepass")
        return Identity(issuer, hashlib.sha256(subject).hexdigest())

    def _issuer_of(self, claims: dict[str, Any]) -> str:
        named = str(claims.get("iss")).rstrip("/")
        # Google leaves the scheme out of some of its tokens.
        for issuer in (named, f"https://{named}"):
            if issuer in self.client_ids:
                return issuer
        raise _refused("is from an issuer that this server doesn't trust")

    def _check_holder(self, issuer: str, claims: dict[str, Any]) -> None:
        ours, audience = self.client_ids[issuer], claims["aud"]
        if isinstance(audience, list) and set(audience) - set(ours) and claims.get("azp") not in ours:
            raise _refused("was given to another application")
        if not claims["sub"]:
            raise _refused("has no `sub`")


def _refused(cause: str) -> Denied:
    return Denied(GatewayCode.BAD_LOGIN, f"the ID token {cause}")
