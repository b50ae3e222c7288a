import io
from concurrent.futures import ThreadPoolExecutor

from runebus.analytics.tables.files import SharedFile


def test_another_threads_read_between_a_seek_and_its_read_changes_nothing():
    file = SharedFile(io.BytesIO(b"0123456789"))
    file.seek(2)
    with ThreadPoolExecutor(1) as other:
        assert other.submit(lambda: (file.seek(7), file.read(2))).result() == (7, b"78")
    assert (file.read(3), file.read(1), file.tell()) == (b"234", b"5", 6)
