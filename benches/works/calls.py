"""Plain driver calls, so that many processes start quickly. The argument is a file to map."""

import ctypes
import mmap
import os
import sys
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

from . import Work, Works, serve

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
SIZE = 64 * MIB
Copy = Callable[[int, int], None]
word = ctypes.c_uint64
cuda = ctypes.CDLL("libcuda.so.1")


def call(function: str, *arguments: object) -> None:
    if code := getattr(cuda, function)(*arguments):
        sys.exit(f"{function} failed with {code}")


def make(function: str, *arguments: object) -> int:
    made = word()
    call(function, ctypes.byref(made), *arguments)
    return made.value


def words(*values: int) -> Any:
    return (word * len(values))(*values)


def address_of(data: Any) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(data))


call("cuInit", 0)
call("cuCtxSetCurrent", word(make("cuDevicePrimaryCtxRetain", 0)))
stream, device = word(make("cuStreamCreate", 1)), make("cuMemAlloc_v2", word(2 * SIZE))
sent, received = bytearray(os.urandom(SIZE)), bytearray(SIZE)
source, destination = address_of(sent), address_of(received)


def linear(piece: int, size: int = SIZE) -> Copy:
    def copy(to: int, start: int) -> None:
        for offset in range(0, size, piece):
            call("cuMemcpy", word(to + offset), word(start + offset), word(piece))

    return copy


def pitched(width: int) -> Copy:
    def end(address: int) -> tuple[int, ...]:
        """Half of a CUDA_MEMCPY2D, of type CU_MEMORYTYPE_UNIFIED. The device's rows have gaps."""
        return 0, 0, 4, 0, address, 0, 2 * width if address == device else width

    return lambda to, start: call("cuMemcpy2D_v2", words(*end(start), *end(to), width, SIZE // width))


def batch(piece: int) -> Copy:
    count, in_stream_order = SIZE // piece, words(1, 0, 0)
    arrays = {base: words(*range(base, base + SIZE, piece)) for base in (source, destination, device)}
    rest = words(*[piece] * count), word(count), in_stream_order, words(0), word(1), stream

    def copy(to: int, start: int) -> None:
        call("cuMemcpyBatchAsync_v2", arrays[to], arrays[start], *rest)
        call("cuStreamSynchronize", stream)

    return copy


def copying(copy: Copy, is_upload: bool, size: int, times: int) -> Work:
    upload, download = partial(copy, device, source), partial(copy, destination, device)

    def clear() -> None:
        ctypes.memset(destination, 0, size)
        call("cuMemsetD8_v2", word(device), 0, word(2 * size))
        call("cuCtxSynchronize")
        if not is_upload:
            upload()

    def repeat() -> None:
        for _ in range(times):
            upload() if is_upload else download()

    def has_arrived(_: None) -> bool:
        if is_upload:
            download()
        call("cuCtxSynchronize")
        return received.startswith(memoryview(sent)[:size])

    return Work(repeat, has_arrived, clear)


def is_pinned(address: int, size: int) -> bool:
    flags = word()
    return all(
        cuda.cuMemHostGetFlags(ctypes.byref(flags), word(at)) == 0 for at in (address, address + size - 1)
    )


def allocating(size: int) -> Work:
    def check_and_free(address: int) -> bool:
        return is_pinned(address, size) and cuda.cuMemFreeHost(word(address)) == 0

    return Work(lambda: make("cuMemHostAlloc", word(size), 0), check_and_free)


def freeing(size: int) -> Work:
    held: list[int] = []
    return Work(
        lambda: call("cuMemFreeHost", word(held[0])),
        lambda _: not is_pinned(held.pop(), size),
        lambda: held.append(make("cuMemHostAlloc", word(size), 0)),
    )


def registering(size: int) -> Work:
    def register() -> mmap.mmap:
        pages = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
        call("cuMemHostRegister_v2", word(address_of(pages)), word(size), 0)
        return pages

    def check_and_unregister(pages: mmap.mmap) -> bool:
        return is_pinned(address_of(pages), size) and cuda.cuMemHostUnregister(word(address_of(pages))) == 0

    return Work(register, check_and_unregister)


def uploading_file(piece: int) -> Work:
    def evict() -> None:
        with open(sys.argv[1], "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def upload() -> None:
        with open(sys.argv[1], "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY) as pages:
            for offset in range(0, len(pages), SIZE):
                linear(piece)(device, address_of(pages) + offset)

    def checksum(_: None) -> list[int]:
        linear(SIZE)(destination, device)
        call("cuMemsetD8_v2", word(device), 0, word(SIZE))
        return [zlib.crc32(received)]

    return Work(upload, checksum, evict)


def all_works() -> Works:
    pieces = {"64 MiB": SIZE, "8 MiB": 8 * MIB, "2 MiB": 2 * MIB, "1 MiB": MIB, "256 KiB": 256 * KIB}
    copies = {name: linear(piece) for name, piece in pieces.items()}
    copies |= {"rows of 4 KiB": pitched(4 * KIB), "rows of 256 bytes": pitched(256)}
    if hasattr(cuda, "cuMemcpyBatchAsync_v2"):
        copies |= {"a batch of 1 MiB entries": batch(MIB), "a batch of 64 KiB entries": batch(64 * KIB)}
    works: Works = {}
    for way, is_upload in ("up", True), ("down", False):
        for name, copy in copies.items():
            works[f"{name} {way}"] = 5, partial(copying, copy, is_upload, SIZE, 4)
        works[f"a lone 256 KiB {way}"] = (
            41,
            partial(copying, linear(256 * KIB, 256 * KIB), is_upload, 256 * KIB, 1),
        )
    for name in "64 MiB", "8 MiB", "1 MiB":
        works[f"an uncached file by {name}"] = 5, partial(uploading_file, pieces[name])
    return works | {
        "allocating 64 MiB pinned": (9, partial(allocating, 64 * MIB)),
        "allocating 1 GiB pinned": (3, partial(allocating, GIB)),
        "allocating 8 GiB pinned": (2, partial(allocating, 8 * GIB)),
        "freeing 1 GiB pinned": (3, partial(freeing, GIB)),
        "registering 8 GiB untouched": (2, partial(registering, 8 * GIB)),
    }


if __name__ == "__main__":
    serve(all_works(), lambda: call("cuCtxSynchronize"))
