"""Copies of zipped images on disk, since a scene is read three times: for its tiles, its ships and its crops."""

import copy
import shutil
import zipfile
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from isal import isal_zlib

from wakebench.files import cache_folder
from wakebench.scenes.threads import overlapped

MAX_BYTES = 16 * 2**30
CHUNK_BYTES = 2**19


class Unpacker:
    def __init__(self, archive: Path) -> None:
        self._archive = archive
        self._folders: list[TemporaryDirectory[str]] = []

    def unpack(self, names: Sequence[str]) -> Path | None:
        """A folder with these members side by side, their checksums verified. None if the disk has no room for it."""
        with zipfile.ZipFile(self._archive) as zipped:
            members = [zipped.getinfo(name) for name in names]
            try:
                # The usual folder for temporary files may be in memory.
                cache_folder().mkdir(parents=True, exist_ok=True)
                room = min(MAX_BYTES, shutil.disk_usage(cache_folder()).free / 2)
                if sum(member.file_size for member in members) > room:
                    return None
                self._folders.append(TemporaryDirectory("", "unzipped-", cache_folder(), ignore_cleanup_errors=True))
                folder = Path(self._folders[-1].name).absolute()
                for member in members:
                    with (folder / Path(member.filename).name).open("wb") as file:
                        deque(overlapped(file.write, _verified(zipped, member), most_workers=1), maxlen=0)
            except OSError:
                return None
        return folder

    def remove(self) -> None:
        """Files that are open stay readable, and so a killed run leaves nothing behind. Windows keeps those."""
        for folder in self._folders:
            folder.cleanup()


def _verified(zipped: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    checksum = size = 0
    for chunk in _inflated(zipped, member) if member.compress_type == zipfile.ZIP_DEFLATED else _read(zipped, member):
        checksum, size = isal_zlib.crc32(chunk, checksum), size + len(chunk)
        if size > member.file_size:
            break
        yield chunk
    if (checksum, size) != (member.CRC, member.file_size):
        raise zipfile.BadZipFile(f"{member.filename} fails its checksum")


def _inflated(zipped: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """ISA-L inflates radar pixels three times as fast as zlib, so zipfile is asked only for the packed bytes."""
    packed = copy.copy(member)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, member.compress_size
    del packed.CRC
    inflater = isal_zlib.decompressobj(-isal_zlib.MAX_WBITS)
    for chunk in _read(zipped, packed):
        while chunk and not inflater.eof:
            yield inflater.decompress(chunk, 4 * CHUNK_BYTES)
            chunk = inflater.unconsumed_tail
    yield inflater.flush()


def _read(zipped: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    with zipped.open(member) as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
