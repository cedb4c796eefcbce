"""Compresses files on all cores, to bytes that do not depend on the number of cores.

A file is cut into blocks of a fixed size. Each is compressed alone, primed with the end of the
one before it, and ends on a byte boundary, so that the pieces join into one deflate stream.
"""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import BinaryIO

from zlib_ng import zlib_ng

BLOCK_SIZE = 1 << 20
_WINDOW_SIZE = 1 << 15
_LEVEL = 6
# About 200 MB in flight. Beyond this, the one thread that hashes and writes is the limit.
_MOST_THREADS = 32


@dataclass(frozen=True)
class Block:
    data: bytes
    preceding: bytes
    is_last: bool


def split(stream: BinaryIO) -> Iterator[Block]:
    """Cuts a stream into blocks. An empty stream gives one empty block."""
    preceding, data = b"", stream.read(BLOCK_SIZE)
    while following := stream.read(BLOCK_SIZE):
        yield Block(data, preceding, is_last=False)
        preceding, data = data[-_WINDOW_SIZE:], following
    yield Block(data, preceding, is_last=True)


def compress(blocks: Iterable[Block], threads: int | None = None) -> Iterator[tuple[Block, bytes]]:
    """Gives each block with its compressed bytes, in order, reading only a little ahead."""
    threads = threads or min(len(os.sched_getaffinity(0)), _MOST_THREADS)
    pending: deque[Future[tuple[Block, bytes]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for block in blocks:
            pending.append(pool.submit(_compress_block, block))
            if len(pending) > 3 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def largest_compressed_size(size: int) -> int:
    """Bounds the output from above: at worst nine bits a byte, and the ends of blocks."""
    return size + size // 7 + 64


def _compress_block(block: Block) -> tuple[Block, bytes]:
    compressor = zlib_ng.compressobj(_LEVEL, wbits=-zlib_ng.MAX_WBITS, zdict=block.preceding)
    ending = zlib_ng.Z_FINISH if block.is_last else zlib_ng.Z_SYNC_FLUSH
    return block, compressor.compress(block.data) + compressor.flush(ending)
