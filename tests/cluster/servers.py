"""Clusters, replicas and sentinels of real servers on loopback. Each process is ended by its own id."""

import re
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress

from redis import Redis
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import ConnectionError, ResponseError, TimeoutError

from runebus.store.embedded.binary import server_binary
from runebus.store.embedded.keeper import server_arguments
from tests.support.processes import ROOT
from tests.support.server import free_port
from tests.support.waiting import wait_until

HOST = "127.0.0.1"
ADMIN = "admin-secret"
# The user that the manual gives, so that every test here proves its rules.
LOGIN = "runebus:p%40ss%2Fword@"
# A busy machine must not pass for a dead primary, so only a test that kills one shortens this.
CALM_MS, HASTY_MS = 30_000, 2_000


def documented_user():
    rules = re.search(
        r"ACL SETUSER (runebus .*?)\n```", (ROOT / "docs/operators/scaling.md").read_text(), re.S
    )[1]
    return rules.replace("PASSWORD", "p@ss/word").split()


class Node:
    """`certificates` is a folder from `make_certificates`. With it, the node speaks only TLS."""

    def __init__(self, folder, *options, certificates=None, sentinel=None):
        self.port = free_port()
        self.name = f"{HOST}:{self.port}"
        self.folder = folder / str(self.port)
        self.folder.mkdir()
        lines = [f"bind {HOST}", f"requirepass {ADMIN}", f"dir {self.folder}", "logfile log", *options]
        tls = {}
        if certificates:
            cert, key = certificates / "cert.pem", certificates / "key.pem"
            lines += ["port 0", f"tls-port {self.port}", "tls-replication yes", f"tls-ca-cert-file {cert}"]
            lines += [f"tls-cert-file {cert}", f"tls-key-file {key}"]
            tls = {"ssl": True, "ssl_ca_certs": cert, "ssl_certfile": cert, "ssl_keyfile": key}
        else:
            lines.append(f"port {self.port}")
        if sentinel:
            lines += [
                f"sentinel monitor games {HOST} {sentinel.port} 1",
                f"sentinel auth-pass games {ADMIN}",
                f"sentinel down-after-milliseconds games {CALM_MS}",
                "sentinel failover-timeout games 10000",
            ]
        else:
            lines += [
                f"masterauth {ADMIN}",
                "repl-diskless-sync-delay 0",
                " ".join(["user", *documented_user()]),
            ]
        (self.folder / "conf").write_text("\n".join(lines) + "\n")
        self._arguments = ["--sentinel"] if sentinel else server_arguments(self.folder)
        self.admin = Redis.from_url(
            f"redis{'s' * tls.pop('ssl', False)}://:{ADMIN}@{self.name}", socket_timeout=30, protocol=2, **tls
        )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def __call__(self, *words):
        return self.admin.execute_command(*words)

    def start(self, *arguments):
        self.process = subprocess.Popen([server_binary(), self.folder / "conf", *self._arguments, *arguments])
        wait_until(self._answers)

    def kill(self):
        self.admin.close()
        self.process.kill()
        self.process.wait()

    @property
    def is_primary(self):
        # A sentinel ends a server's connections as it promotes it.
        with suppress(ConnectionError):
            return self("ROLE")[0] == b"master"

    def replica_ports(self):
        """Those that are attached."""
        role = self("ROLE")
        return [int(port) for _, port, _ in role[2]] if role[0] == b"master" else []

    def hold_back(self, replica):
        """The replica gets no more writes, and can still be promoted."""
        replica("CONFIG", "SET", "masterauth", "wrong")
        self("CLIENT", "KILL", "TYPE", "replica")

    def catch_up(self):
        self("CONFIG", "SET", "masterauth", ADMIN)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(ConnectionError, TimeoutError):
            return self.admin.ping()


def cluster_node(folder, *options, **more):
    settings = ("cluster-enabled yes", f"cluster-node-timeout {CALM_MS}", "cluster-replica-validity-factor 0")
    return Node(folder, *settings, f"cluster-port {free_port()}", *options, **more)


class Cluster:
    def __init__(self, nodes):
        self.nodes = nodes
        self.url = f"redis+cluster://{LOGIN}{nodes[0].name},{nodes[1].name}"

    def form(self):
        first, share = self.nodes[0], REDIS_CLUSTER_HASH_SLOTS // 3 + 1
        for number, node in enumerate(self.nodes):
            node.id = node("CLUSTER", "MYID")
            if number < 3:
                node("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
                last = min((number + 1) * share, REDIS_CLUSTER_HASH_SLOTS) - 1
                node("CLUSTER", "ADDSLOTSRANGE", number * share, last)
        bus_port = first.admin.config_get("cluster-port")["cluster-port"]
        for node in self.nodes[1:]:
            node("CLUSTER", "MEET", HOST, first.port, bus_port)
        for primary, replica in zip(self.nodes[:3], self.nodes[3:], strict=True):
            wait_until(lambda primary=primary, replica=replica: _follow(replica, primary))
        self.settle()

    def settle(self):
        """Until each primary has its replica, and every node knows so."""

        def is_settled():
            maps = [
                sorted((*row[:2], *(n[1] for n in row[2:])) for row in node("CLUSTER", "SLOTS"))
                for node in self.nodes
            ]
            return (
                all(b"cluster_state:ok" in node("CLUSTER", "INFO") for node in self.nodes)
                and all([row[:3] for row in each] == [row[:3] for row in maps[0]] for each in maps)
                and all(node("CLUSTER", "NODES").count(b"slave ") == 3 for node in self.nodes)
                and [len(node.replica_ports()) for node in self.primaries()] == [1, 1, 1]
            )

        wait_until(is_settled)

    def empty(self):
        self.settle()
        for node in self.primaries():
            node("FLUSHALL")

    def primaries(self):
        return [node for node in self.nodes if node.is_primary]

    def primary_of(self, key):
        slot = key_slot(key.encode())
        (port,) = [row[2][1] for row in self.nodes[0]("CLUSTER", "SLOTS") if row[0] <= slot <= row[1]]
        return self._at(port)

    def replica_of(self, primary):
        return self._at(primary.replica_ports()[0])

    def migrate_at_once(self, key):
        """Atomically. A server that is too old for that moves the keys one by one."""
        slot, source, target = self._move(key)
        commands = b" ".join(source("CLUSTER", "HELP"))
        if b"MIGRATESLOTS" in commands:
            source("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", slot, slot, "NODE", target.id)
        elif b"MIGRATION" in commands:
            target("CLUSTER", "MIGRATION", "IMPORT", slot, slot)
        else:
            with self.migrating_key_by_key(key):
                return
        wait_until(lambda: self.primary_of(key) is target)
        self.settle()

    @contextmanager
    def migrating_key_by_key(self, key, share=0.5):
        """That share of the slot's keys has moved when the block begins, and all when it has ended."""
        slot, source, target = self._move(key)

        def move(count):
            keys = source("CLUSTER", "GETKEYSINSLOT", slot, count)
            return keys and source("MIGRATE", HOST, target.port, "", 0, 30_000, "AUTH", ADMIN, "KEYS", *keys)

        target("CLUSTER", "SETSLOT", slot, "IMPORTING", source.id)
        source("CLUSTER", "SETSLOT", slot, "MIGRATING", target.id)
        try:
            move(int(source("CLUSTER", "COUNTKEYSINSLOT", slot) * share))
            yield
        finally:
            while move(3):
                pass
            for node in (target, source):
                node("CLUSTER", "SETSLOT", slot, "NODE", target.id)
            self.settle()

    def fail_over(self, primary, replica):
        """Kill the primary, let the cluster promote its replica, and start it again as a replica."""
        self._set_timeout(HASTY_MS)
        primary.kill()
        wait_until(lambda: replica.is_primary)
        primary.start()
        self._set_timeout(CALM_MS)
        replica.catch_up()
        self.settle()

    def freeze(self, primary):
        """It answers nothing and closes nothing, as when its host is cut off. Its replica takes over."""
        replica = self.replica_of(primary)
        self._set_timeout(HASTY_MS)
        primary.process.send_signal(signal.SIGSTOP)
        wait_until(lambda: replica.is_primary)
        self._set_timeout(CALM_MS, but=primary)

    def thaw(self, primary):
        primary.process.send_signal(signal.SIGCONT)
        self._set_timeout(CALM_MS)
        self.settle()

    def _set_timeout(self, milliseconds, but=None):
        for node in set(self.nodes) - {but}:
            node("CONFIG", "SET", "cluster-node-timeout", milliseconds)

    def _move(self, key):
        source = self.primary_of(key)
        return key_slot(key.encode()), source, next(node for node in self.primaries() if node is not source)

    def _at(self, port):
        return next(node for node in self.nodes if node.port == port)


def _follow(replica, primary):
    with suppress(ResponseError):
        return replica("CLUSTER", "REPLICATE", primary.id)


@contextmanager
def running_cluster(folder):
    """Three primaries with a replica each."""
    with ExitStack() as stack:
        cluster = Cluster([stack.enter_context(cluster_node(folder)) for _ in range(6)])
        cluster.form()
        yield cluster


@contextmanager
def primary_and_replica(folder):
    with Node(folder) as primary, Node(folder, f"replicaof {HOST} {primary.port}") as replica:
        wait_until(primary.replica_ports)
        yield primary, replica


def make_certificates(folder):
    """One that signs itself, and serves for the servers and their clients."""
    folder.mkdir()
    subject = ["-subj", "/CN=runebus-test", "-addext", f"subjectAltName=IP:{HOST}"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "key.pem"]
    command = ["openssl", "req", "-x509", "-days", "2", *key, *subject, "-out", "cert.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder
