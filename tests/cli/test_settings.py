"""A setting either takes effect or stops the start with its name."""

import os
import re
import subprocess
from dataclasses import fields

import httpx
import pytest

from runebus.cli.flags.gateway import GatewayFlags
from runebus.cli.main import build_app
from runebus.cli.serving.serve import ServingFlags
from runebus.errors import RunebusError
from tests.support.gateway import gateway_process
from tests.support.proxy import NO_FORWARDED_FOR, nginx

PEM = "-----BEGIN PUBLIC KEY-----\nMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE\n-----END PUBLIC KEY-----\n"
NUMBERS = [
    field.name
    for field in (*fields(ServingFlags), *fields(GatewayFlags))
    if field.name.endswith("port") or type(field.default) in (int, float)
]
BAD = [
    *((name, "-1") for name in NUMBERS),
    *((name, "9" * 18) for name in NUMBERS),
    *(("lease_seconds", value) for value in ("nan", "inf")),
    *(("trusted_proxy", value) for value in ("a,b", "10.0.0.1,proxy", "10.0.0.0/33", "10.0.0.1:80", "*")),
    *(
        ("origin", value)
        for value in ("example.com", "*", "https://*.example.com", "https://example.com/games")
    ),
    *(("secret", value) for value in ("", "short", PEM, "ssh-ed25519 " + "A" * 68)),
    *(("host", value) for value in ("", "127.0.0.1:8470", "http://127.0.0.1")),
    *(("otlp", value) for value in ("127.0.0.1:4318", "http://", "http://127.0.0.1:port")),
    ("without", "gacha,nothing"),
    ("metrics_port", "8470"),
]


def test_a_bad_setting_is_named_before_a_store_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr("runebus.cli.serving.serve.configure_logs", lambda level: None)
    monkeypatch.setattr(
        "runebus.cli.serving.serve.run", lambda *_: pytest.fail(f"it started with {name}={value}")
    )
    app = build_app("up")
    for name, value in BAD:
        with monkeypatch.context() as patch:
            patch.setenv(f"RUNEBUS_{name.upper()}", value)
            with pytest.raises(RunebusError, match=name.replace("_", "-").replace("without", "'nothing'")):
                app(["up", "--data", str(tmp_path)])


def test_lists_take_effect_as_people_write_them_and_metrics_stay_behind_the_proxy(url, tmp_path):
    variables = {
        "RUNEBUS_TRUSTED_PROXY": "10.1.2.3, 127.0.0.1/8",
        "RUNEBUS_ORIGIN": "https://a.example,HTTPS://B.example:443/",
        "RUNEBUS_WITHOUT": "gacha,archive",
        "RUNEBUS_TRUSTED_PROXIES": "10.9.9.9",
    }
    flags = ("--signups-per-minute", 1, "--metrics-port", 0)
    options = {"env": os.environ | variables, "stderr": subprocess.PIPE, "unhurried": {}}
    with gateway_process(url, *flags, **options) as gateway, httpx.Client(base_url=gateway.url) as web:
        assert "Did you mean RUNEBUS_TRUSTED_PROXY?" in gateway.stderr.readline()
        signups = [
            web.post("/v1/guests", headers={"x-forwarded-for": f"192.0.2.{each}"}) for each in (1, 2, 3)
        ]
        assert [answer.status_code for answer in signups] == [201, 201, 201]
        for origin, status in (
            ("https://a.example", 200),
            ("https://b.example", 200),
            ("https://c.example", 403),
        ):
            answer = web.get("/v1/games", headers={"origin": origin})
            assert answer.status_code == status
            assert answer.headers.get("access-control-allow-origin") == (origin if status == 200 else None)

        with nginx(gateway.url, tmp_path, NO_FORWARDED_FOR | {" ssl;": ";"}) as games:
            public = web.get(games.replace("https", "http") + "/metrics")
        assert (public.status_code, "--metrics-port" in public.text) == (403, True)
        assert (
            "runebus_store_up 1.0" in web.get(re.search(r"metrics=(\S+)", gateway.ready)[1] + "/metrics").text
        )
