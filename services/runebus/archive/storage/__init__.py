"""Files that outlast Redis: a folder, or a bucket on S3."""

from runebus.archive.storage.files import (
    MissingFile,
    Storage,
    StorageError,
    StoredFile,
    is_file_name,
    normal_url,
)

__all__ = ["MissingFile", "Storage", "StorageError", "StoredFile", "is_file_name", "normal_url"]
