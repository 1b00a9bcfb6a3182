"""Reading files into memory of any kind."""

from __future__ import annotations

import errno
import operator
import os
import stat
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import byref, c_int, c_size_t, c_uint64
from typing import Any, BinaryIO

from ._buffers import memory_of
from ._library import library

RUNNING = 0
# Python handles signals, such as Ctrl-C, between two waits.
LONGEST_WAIT_MS = 50
# Up to this size a read ends soon enough, and handing it to another thread would cost more than it does.
LONGEST_PLAIN_READ = 16 << 20
# More would compete for staging memory.
MOST_UNDER_WAY = 2

# The address, the size and the file offset of each range, one after another.
Ranges = Sequence[int]


def open_file(path: str | os.PathLike[str]) -> BinaryIO:
    """It looks first, since opening a FIFO would wait for a writer."""
    if stat.S_IFMT(os.stat(path).st_mode) not in (stat.S_IFREG, stat.S_IFBLK, stat.S_IFDIR):
        raise OSError(errno.EINVAL, "Not a regular file or block device", os.fspath(path))
    return open(path, "rb")


def read_into(path: str | os.PathLike[str], buffer: Any, offset: int = 0) -> int:
    """Fills a contiguous, writable tensor or array, on the GPU or the host, from `offset` in a file.

    The read comes after the earlier work of the buffer's stream, and is done on return. Gives the number of bytes read,
    which is short only at the end of the file.
    """
    if not 0 <= operator.index(offset) < 1 << 63:
        raise ValueError(f"the offset is {offset}, but must be a position in a file")
    memory = memory_of(buffer)
    with open_file(path) as file, adopted(file.fileno()) as handle:
        if memory.size > LONGEST_PLAIN_READ:
            return read_ranges(handle, [(memory.address, memory.size, offset)], memory.stream)
        count = c_size_t()
        library().gpushim_file_pread(handle, memory.address, memory.size, offset, memory.stream, byref(count))
        return count.value


@contextmanager
def adopted(descriptor: int) -> Iterator[c_uint64]:
    # The function is found now, so that an interrupt has no Python call to break into before it.
    handle, close = c_uint64(), library().gpushim_file_close
    try:
        library().gpushim_file_adopt(descriptor, byref(handle))
        yield handle
    finally:
        if handle:
            close(handle)


def read_ranges(file: c_uint64, batches: Iterable[Ranges], stream: int) -> int:
    """Reads each batch while the next is being made, and gives the number of bytes. However it ends, no read goes on."""
    gpushim, count = library(), 0
    requests: deque[c_uint64] = deque()

    def finish_oldest() -> int:
        state, moved = c_int(RUNNING), c_size_t()
        while state.value == RUNNING:
            gpushim.gpushim_request_poll(requests[0], LONGEST_WAIT_MS, byref(state), byref(moved))
        gpushim.gpushim_request_wait(requests[0])
        gpushim.gpushim_request_free(requests.popleft())
        return moved.value

    try:
        for batch in batches:
            if len(requests) == MOST_UNDER_WAY:
                count += finish_oldest()
            # The handle is listed before it exists, so that an interrupt cannot lose it.
            requests.append(c_uint64())
            ranges = array("Q", batch)
            gpushim.gpushim_submit_read(
                file, ranges.buffer_info()[0], len(ranges) // 3, 0, stream, byref(requests[-1])
            )
        while requests:
            count += finish_oldest()
        return count
    finally:
        # One call frees them all, so that a second Ctrl-C cannot come in between.
        deque(map(gpushim.gpushim_request_free, requests), maxlen=0)
