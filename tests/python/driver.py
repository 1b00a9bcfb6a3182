"""What a GPU framework would do, in plain driver calls."""

import ctypes
from ctypes import byref
from ctypes import c_uint64 as word

SIZE = 4 << 20


class Array:
    def __init__(self, size, **interface):
        self.cuda, context, self.address, self.size = ctypes.CDLL("libcuda.so.1"), word(), word(), size
        assert self.cuda.cuInit(0) == self.cuda.cuDevicePrimaryCtxRetain(byref(context), 0) == 0
        assert (
            self.cuda.cuCtxSetCurrent(context)
            == self.cuda.cuMemAlloc_v2(byref(self.address), word(size))
            == 0
        )
        usual = {"data": (self.address.value, False), "shape": (size,), "typestr": "|u1", "version": 3}
        self.__cuda_array_interface__ = usual | interface

    def get(self):
        found = ctypes.create_string_buffer(self.size)
        assert (
            self.cuda.cuCtxSynchronize()
            == self.cuda.cuMemcpyDtoH_v2(found, self.address, word(self.size))
            == 0
        )
        return found.raw

    def new_stream(self):
        stream, non_blocking = word(), 1
        assert self.cuda.cuStreamCreate(byref(stream), non_blocking) == 0
        self.__cuda_array_interface__["stream"] = stream.value
        return stream


def download(_=None):
    import gpushim

    Array(SIZE).get()
    return gpushim.is_active(), gpushim.stats().staged_bytes
