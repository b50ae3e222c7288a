"""A bucket that fails now and then, played by a server on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from botocore.retries.standard import ExponentialBackoff

from runebus.archive.storage import Storage, StorageError, files
from tests.archive.test_s3 import bucket_url, dummy_credentials  # noqa: F401

LISTING = b"<ListBucketResult><Contents><Key>runebus/a</Key><Size>4</Size></Contents></ListBucketResult>"
CODES = {500: "InternalError", 503: "ServiceUnavailable", 403: "AccessDenied"}


class Bucket(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body = (
            200,
            LISTING if "list-type" in self.path else b"data" * (self.command in ("GET", "HEAD")),
        )
        if self.server.failures:
            status = self.server.failures.pop()
            body = f"<Error><Code>{CODES[status]}</Code><Message>{CODES[status]}</Message></Error>".encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", '"tag"')
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_PUT = do_HEAD = do_DELETE = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def bucket(monkeypatch):
    monkeypatch.setattr(ExponentialBackoff, "delay_amount", lambda *_: 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Bucket) as server:
        server.storage = Storage(bucket_url(server.server_port))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("status", [500, 503])
async def test_each_operation_is_tried_again(bucket, status):
    storage = bucket.storage
    for operation, result in [
        (storage.write("a", b"data"), None),
        (storage.read("a"), b"data"),
        (storage.read("a", 0, 4), b"data"),
        (storage.files(), [("a", 4)]),
        (storage.delete("a"), None),
    ]:
        bucket.failures = [status] * 3
        assert (await operation, bucket.failures) == (result, [])


@pytest.mark.parametrize(("status", "attempts"), [(500, files.S3_ATTEMPTS), (403, 1)])
async def test_a_fault_that_lasts_is_named_and_a_refusal_is_not_repeated(bucket, status, attempts):
    bucket.failures = [status] * 10
    with pytest.raises(StorageError, match=CODES[status]):
        await bucket.storage.write("a", b"data")
    assert len(bucket.failures) == 10 - attempts
