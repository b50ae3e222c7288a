"""A server process in a test's own hands, set up as the embedded one is, on a loopback port."""

import socket
import subprocess

from redis import Redis
from redis.exceptions import ConnectionError

from runebus.store.embedded.binary import server_binary
from runebus.store.embedded.keeper import server_arguments
from runebus.store.embedded.repair import cut_torn_write
from tests.support.waiting import wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class OwnServer:
    def __init__(self, folder, *options):
        folder.mkdir()
        self.folder, self.options = folder, options
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        address = ["--bind", "127.0.0.1", "--port", str(self.port)]
        command = [server_binary(), *server_arguments(self.folder), *address, *self.options]
        cut_torn_write(self.folder)
        # With SIGXFSZ still ignored, a limit on the size of files fails a write as a full disk does.
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, restore_signals=False)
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
