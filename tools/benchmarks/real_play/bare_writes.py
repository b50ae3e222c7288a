"""What the kernel charges for a write to each of a crowd's sockets, which no server can save.

On loopback that includes the receiving end's TCP, and waking the reader.
"""

import asyncio
import socket
import sys
import time

ROUNDS = 40


async def cpu_seconds_a_round(sockets: int, size: int, pause_seconds: float) -> float:
    """Of a process that does nothing else. This process reads what it writes."""
    loop = asyncio.get_running_loop()
    async with await loop.create_server(asyncio.Protocol, "127.0.0.1", backlog=sockets) as readers:
        arguments = map(str, (readers.sockets[0].getsockname()[1], sockets, size, pause_seconds))
        writer = await asyncio.create_subprocess_exec(
            sys.executable, "-P", __file__, *arguments, stdout=asyncio.subprocess.PIPE
        )
        return float((await writer.communicate())[0])


def _write(port: int, count: int, size: int, pause_seconds: float) -> float:
    sockets, payload = [socket.create_connection(("127.0.0.1", port)) for _ in range(count)], bytes(size)
    for each in sockets:
        each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    began = time.process_time()
    for _ in range(ROUNDS):
        time.sleep(pause_seconds)
        for each in sockets:
            each.send(payload)
    return (time.process_time() - began) / ROUNDS


if __name__ == "__main__":
    print(_write(*map(int, sys.argv[1:4]), float(sys.argv[4])))
