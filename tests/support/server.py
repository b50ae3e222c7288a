"""A server process in a test's own hands, set up as the embedded one is, on a loopback port."""

import socket
import subprocess

from redis import Redis
from redis.exceptions import ConnectionError

from runebus.embedded.binary import server_binary
from runebus.embedded.keeper import server_arguments
from tests.support.waiting import wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class OwnServer:
    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        address = ["--bind", "127.0.0.1", "--port", str(self.port)]
        command = [server_binary(), *server_arguments(self.folder), *address]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(self._answers)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        assert self.process.poll() is None, "the server didn't start"
        try:
            with Redis.from_url(self.url) as client:
                return client.ping()
        except ConnectionError:
            return False
