"""A real nginx in front of a gateway, set up by deploy/nginx.conf."""

import os
import socket
import subprocess
from contextlib import contextmanager, suppress

from runebus.store.embedded.binary import Program, find_binary
from tests.support.processes import ROOT
from tests.support.server import free_port
from tests.support.waiting import wait_until

EXAMPLE = ROOT / "deploy/nginx.conf"
NGINX, OPENSSL = (
    Program(name=name, commands=(name,), oldest_major_version=0, package=name, advice=f"Put {name} on PATH")
    for name in ("nginx", "openssl")
)
# It takes the prefix off and nothing more: /games is passed on as /, and /games/x as //x.
NO_REDIRECT = {"location /games/ ": "location /games "}
NO_FORWARDED_FOR = {"proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;": ""}


@contextmanager
def nginx(gateway, folder, changes=None):
    """Gives the gateway's URL through it. Its certificate, which nobody trusts, is folder/certificate.pem."""
    port, site = free_port(), EXAMPLE.read_text()
    for old, new in {
        "127.0.0.1:8470": gateway.removeprefix("http://"),
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/play.example.com": str(folder),
        **(changes or {}),
    }.items():
        assert old in site
        site = site.replace(old, new)
    make_certificate = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
        " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    )
    subprocess.run(
        [find_binary(OPENSSL), *make_certificate.split()], cwd=folder, check=True, capture_output=True
    )
    scratch = [
        f"{use}_temp_path {folder}/{use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    ]
    # As root it would become a user whom the system may not have.
    user = "user root root;" if os.geteuid() == 0 else ""
    (config := folder / "nginx.conf").write_text(
        f"{user} daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr; events {{}}\n"
        f"http {{ access_log off; {' '.join(scratch)}\n{site}}}"
    )

    def is_listening():
        assert process.poll() is None, "nginx didn't start"
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([find_binary(NGINX), "-e", "stderr", "-c", config]) as process:
        try:
            wait_until(is_listening)
            yield f"https://127.0.0.1:{port}/games"
        finally:
            process.kill()
