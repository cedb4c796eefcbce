"""Writes the ZIP format around deflate streams that were compressed elsewhere.

`zipfile` insists on compressing each member itself, on one core. Section numbers are those of
PKWARE's APPNOTE.TXT.
"""

import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from zlib_ng import zlib_ng

from torchwheel.wheel.deflate import largest_compressed_size

EARLIEST_TIME = 315532800  # 1980-01-01, where ZIP's calendar starts.
LATEST_TIME = 4354819199  # The end of 2107, where it ends.

_SEE_ZIP64 = 0xFFFFFFFF
_SEE_ZIP64_COUNT = 0xFFFF
_DEFLATE_VERSION, _ZIP64_VERSION = 20, 45
_MADE_ON_UNIX = 3 << 8
_UTF8_NAME = 1 << 11
_DEFLATED = 8
_REGULAR_FILE = 0o100000


@dataclass(slots=True)
class Entry:
    """A member that is being written."""

    output: BinaryIO
    name: bytes
    mode: int
    offset: int
    has_wide_sizes: bool
    method: int = _DEFLATED
    crc: int = 0
    size: int = 0
    compressed_size: int = 0

    def append(self, data: bytes, compressed: bytes) -> None:
        self.output.write(compressed)
        self.crc = zlib_ng.crc32(data, self.crc)
        self.size += len(data)
        self.compressed_size += len(compressed)


class ZipWriter:
    """Writes to a seekable file. Sizes and offsets from `zip64_limit` up use ZIP64 fields."""

    def __init__(self, output: BinaryIO, timestamp: int, zip64_limit: int = _SEE_ZIP64) -> None:
        self._output = output
        self._limit = zip64_limit
        self._entries: list[Entry] = []
        moment = time.gmtime(min(max(timestamp, EARLIEST_TIME), LATEST_TIME))
        self._date = (moment.tm_year - 1980) << 9 | moment.tm_mon << 5 | moment.tm_mday
        self._time = moment.tm_hour << 11 | moment.tm_min << 5 | moment.tm_sec // 2

    @contextmanager
    def member(self, name: str, mode: int, size: int) -> Iterator[Entry]:
        """Adds a member of `size` bytes. Its header's length depends on that, and comes first."""
        has_wide_sizes = largest_compressed_size(size) >= self._limit
        entry = Entry(self._output, name.encode(), mode, self._output.tell(), has_wide_sizes)
        self._output.write(self._local_header(entry))
        yield entry
        end = self._output.tell()
        self._output.seek(entry.offset)
        self._output.write(self._local_header(entry))
        self._output.seek(end)
        self._entries.append(entry)

    def finish(self) -> None:
        """Writes the central directory and the end records (4.3.12 to 4.3.16)."""
        start = self._output.tell()
        self._output.writelines(map(self._central_header, self._entries))
        end = self._output.tell()
        count, size = len(self._entries), end - start
        if count >= _SEE_ZIP64_COUNT or max(start, size) >= self._limit:
            versions = (_MADE_ON_UNIX | _ZIP64_VERSION, _ZIP64_VERSION)
            fields = (44, *versions, 0, 0, count, count, size, start)
            self._output.write(b"PK\6\6" + struct.pack("<Q2H2L4Q", *fields))
            self._output.write(b"PK\6\7" + struct.pack("<LQL", 0, end, 1))
        count = min(count, _SEE_ZIP64_COUNT)
        extent = self._narrow(size), self._narrow(start)
        self._output.write(b"PK\5\6" + struct.pack("<4H2LH", 0, 0, count, count, *extent, 0))

    def _narrow(self, value: int) -> int:
        return _SEE_ZIP64 if value >= self._limit else value

    def _version(self, entry: Entry) -> int:
        is_zip64 = entry.has_wide_sizes or entry.offset >= self._limit
        return _ZIP64_VERSION if is_zip64 else _DEFLATE_VERSION

    def _shared_fields(self, entry: Entry, extra: bytes) -> bytes:
        sizes = (_SEE_ZIP64,) * 2 if entry.has_wide_sizes else (entry.compressed_size, entry.size)
        flags = 0 if entry.name.isascii() else _UTF8_NAME
        head = (self._version(entry), flags, entry.method, self._time, self._date, entry.crc)
        return struct.pack("<5H3L2H", *head, *sizes, len(entry.name), len(extra))

    def _local_header(self, entry: Entry) -> bytes:
        extra = _zip64_extra(_wide_sizes(entry))
        return b"PK\3\4" + self._shared_fields(entry, extra) + entry.name + extra

    def _central_header(self, entry: Entry) -> bytes:
        wide_offset = [entry.offset] if entry.offset >= self._limit else []
        extra = _zip64_extra(_wide_sizes(entry) + wide_offset)
        made_by = struct.pack("<H", _MADE_ON_UNIX | self._version(entry))
        attributes = (_REGULAR_FILE | entry.mode) << 16
        tail = struct.pack("<3H2L", 0, 0, 0, attributes, self._narrow(entry.offset))
        return b"PK\1\2" + made_by + self._shared_fields(entry, extra) + tail + entry.name + extra


def _wide_sizes(entry: Entry) -> list[int]:
    return [entry.size, entry.compressed_size] if entry.has_wide_sizes else []


def _zip64_extra(values: list[int]) -> bytes:
    """Holds exactly the fields that the header defers to it (4.5.3); uv rejects any other."""
    return struct.pack(f"<2H{len(values)}Q", 1, 8 * len(values), *values) if values else b""
