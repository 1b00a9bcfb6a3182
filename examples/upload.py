"""Copies 64 MiB to the GPU 16 times, with the driver's calls that PyTorch makes for `x.cuda()`.

It needs no package, and knows nothing of libgpushim. Compare `gpushim run --driver keep` with `gpushim run --report`.
"""

import ctypes
import sys
import time

SIZE, ROUNDS = 64 << 20, 16

try:
    driver = ctypes.CDLL("libcuda.so.1")
except OSError as error:
    sys.exit(f"There is no NVIDIA driver: {error}")


def call(function: str, *arguments: object) -> None:
    if code := getattr(driver, function)(*arguments):
        sys.exit(f"{function} failed with CUDA error {code}")


context, on_device, size = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_size_t(SIZE)
call("cuInit", 0)
call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
call("cuCtxSetCurrent", context)
call("cuMemAlloc_v2", ctypes.byref(on_device), size)

batch = b"\1" * SIZE
start = time.perf_counter()
for _ in range(ROUNDS):
    call("cuMemcpyHtoDAsync_v2", on_device, batch, size, None)
    call("cuStreamSynchronize", None)
print(f"Uploaded 1 GiB at {ROUNDS * SIZE / (time.perf_counter() - start) / 1e9:.1f} GB/s")
call("cuMemFree_v2", on_device)
