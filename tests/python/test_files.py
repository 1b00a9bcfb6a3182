import array
import ctypes
import mmap
import os
import random

import gpushim
import numpy as np
import pytest

DATA = random.Random(1).randbytes(3_000_001)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "data").write_bytes(DATA)
    return tmp_path / "data"


@pytest.mark.parametrize(
    "buffer",
    [
        bytearray(5),
        bytearray(),
        memoryview(bytearray(99))[3:],
        array.array("d", [0] * 9),
        type("Header", (ctypes.Structure,), {"_fields_": [("Offset", ctypes.c_int64)]})(),
        mmap.mmap(-1, 2_999_000),
        np.zeros((300, 7, 5), "f2"),
        np.zeros((), "i4"),
        np.zeros((0, 4))[:, ::2],
        np.zeros((4, 4))[1:2],
        np.zeros(3, "M8[s]"),
        np.zeros(3, "U2"),
        np.zeros(3, [("Ox", "i1"), ("b", "f4")]),
    ],
    ids=lambda buffer: type(buffer).__name__,
)
def test_any_host_buffer_is_filled(path, buffer):
    count = gpushim.read_into(path, buffer, offset=7)
    found = buffer.tobytes() if isinstance(buffer, np.ndarray) else bytes(buffer)
    assert found == DATA[7 : 7 + count] and count == len(found)


@pytest.mark.parametrize("size", [10, 20_000_000])
def test_the_count_is_short_at_the_end_and_the_buffer_is_let_go(path, size):
    buffer = bytearray(b"x" * size)
    assert gpushim.read_into(str(path), buffer, len(DATA) - 4) == 4
    assert gpushim.read_into(path, buffer, len(DATA) + 4) == 0
    buffer.append(0)
    assert buffer == DATA[-4:] + b"x" * (size - 4) + b"\0"


@pytest.mark.parametrize(
    ("buffer", "offset", "complaint"),
    [
        (b"bytes", 0, "read-only"),
        (np.frombuffer(b"12345678"), 0, "read-only"),
        (np.zeros(4)[0], 0, "read-only"),
        (np.zeros(9)[::2], 0, "not contiguous"),
        (np.zeros((2, 3), order="F"), 0, "not contiguous"),
        (memoryview(bytearray(9))[::2], 0, "not contiguous"),
        (np.array([None]), 0, "not plain"),
        (np.zeros(1, [("a", "O")]), 0, "not plain"),
        (np.array(["text"], np.dtypes.StringDType()), 0, "not plain"),
        ([1, 2], 0, "a list is no tensor"),
        (bytearray(1), -1, "the offset is -1"),
        (bytearray(1), 1.5, "integer"),
    ],
)
def test_what_cannot_be_filled_is_refused(path, buffer, offset, complaint):
    with pytest.raises((ValueError, TypeError), match=complaint):
        gpushim.read_into(path, buffer, offset)


def test_what_cannot_be_read_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, error in [
        ("absent", FileNotFoundError),
        (".", IsADirectoryError),
        ("pipe", OSError),
        ("/dev/zero", OSError),
    ]:
        with pytest.raises(error, match=name):
            gpushim.read_into(tmp_path / name, bytearray(1))


@pytest.mark.parametrize("size", [3_000_000, 20_000_000])
def test_a_gpu_array_is_filled_after_its_streams_work(python, path, size):
    script = f"""
import driver, gpushim
array = driver.Array({size})
array.cuda.cuMemsetD8Async(array.address, 9, driver.word(array.size), array.new_stream())
print(gpushim.read_into("data", array, 1), array.get() == open("data", "rb").read()[1:].ljust({size}, b"\t"))"""
    assert python(script) == "3000000 True\n"


def test_an_interrupt_stops_the_read_and_other_threads_run_meanwhile(python, path):
    script = """
import ctypes, os, signal, threading, driver, gpushim
signal.signal(signal.SIGINT, signal.default_int_handler)
array, flag = driver.Array(20_000_000), ctypes.POINTER(ctypes.c_int)()
array.cuda.cuMemAllocHost_v2(ctypes.byref(flag), driver.word(4))
array.cuda.cuMemsetD8_v2(array.address, 0, driver.word(array.size))
array.cuda.cuStreamWaitValue32_v2(array.new_stream(), flag, 1, 0)
threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    gpushim.read_into("data", array)
except KeyboardInterrupt:
    flag[0] = 1
    print(array.get() == bytes(array.size))"""
    assert python(script) == "True\n"
