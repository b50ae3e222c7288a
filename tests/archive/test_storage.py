import errno
import os

import pytest

from runebus.archive.storage import MissingFile, Storage, StorageError, normal_url
from runebus.archive.storage.location import ID_FILE, require_archive_at
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.errors import RunebusError


async def test_a_folder_stores_lists_and_deletes_files(tmp_path):
    storage = Storage(str(tmp_path / "new"))
    assert await storage.files() == []
    await storage.write("a/b/one", b"first")
    await storage.write("a/b/one", b"0123456789")
    await storage.write("two", b"")
    assert await storage.read("a/b/one", 2, 5) == b"234"
    assert await storage.files() == [("a/b/one", 10), ("two", 0)]
    assert await storage.files("a") == [("a/b/one", 10)]
    await storage.delete("two")
    await storage.delete("two")
    with pytest.raises(MissingFile, match="two is missing"):
        await storage.read("two")


@pytest.mark.parametrize("name", ["../out", "/root", "a//b", "a/../b", ".hidden", "a*"])
async def test_a_name_cannot_leave_the_folder(tmp_path, name):
    with pytest.raises(StorageError, match="is not a name"):
        await Storage(str(tmp_path / "new")).write(name, b"")


@pytest.mark.parametrize(
    "url", ["", "memory://x", "s3://", "s3://key:hush@bucket", "s3://bucket?secret=hush"]
)
def test_a_bad_location_is_refused_without_repeating_its_secrets(url):
    with pytest.raises(RunebusError) as refusal:
        normal_url(url)
    assert "hush" not in str(refusal.value)


async def test_the_store_remembers_its_archive_and_refuses_another(url, redis, tmp_path):
    first = await Bus(url, redis, BusSettings(), archive=str(tmp_path / "first")).storage()
    assert (await Bus(url, redis, BusSettings()).storage()).url == first.url
    with pytest.raises(RunebusError, match=r"archive is .*first, not .*second"):
        await require_archive_at(redis, str(tmp_path / "second"))


async def test_two_stores_never_share_an_archive(url, redis, tmp_path):
    bus = Bus(url, redis, BusSettings(), archive=str(tmp_path))
    await bus.storage()
    await redis.flushall()
    with pytest.raises(StorageError, match="another store"):
        await bus.storage()


async def test_a_host_that_lacks_the_folder_does_not_begin_a_second_archive(url, redis, tmp_path):
    bus = Bus(url, redis, BusSettings(), archive=str(tmp_path))
    await bus.storage()
    (tmp_path / ID_FILE).unlink()
    with pytest.raises(StorageError, match="is it mounted"):
        await bus.storage()


@pytest.mark.parametrize("listed", ["", "a", "a/b"])
async def test_a_folder_that_cannot_be_read_does_not_list_as_empty(tmp_path, monkeypatch, listed):
    storage, scandir = Storage(str(tmp_path)), os.scandir
    await storage.write("a/b/one", b"")

    # Permissions wouldn't stop root.
    def refuse(path):
        if path == str(tmp_path / "a/b"):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        with pytest.raises(StorageError, match=r"can't list .*Permission denied.*a/b"):
            await storage.files(listed)


def test_a_scheme_may_be_in_capitals():
    assert [normal_url(url) for url in ("S3://games/Runebus", "File:///")] == ["s3://games/Runebus", "/"]
