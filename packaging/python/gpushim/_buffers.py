"""The memory behind a tensor or an array."""

from __future__ import annotations

import ctypes
import math
import re
import sys
from typing import Any, NamedTuple


class Memory(NamedTuple):
    address: int
    size: int
    # The stream whose earlier work may use it. 0 is the default one.
    stream: int = 0
    # Keeps the address valid.
    owner: object = None


def memory_of(buffer: Any) -> Memory:
    torch = sys.modules.get("torch")
    if torch and isinstance(buffer, torch.Tensor):
        return of_tensor(buffer, torch)
    # NumPy's interface also covers the types for which it has no buffer.
    interface = getattr(buffer, "__cuda_array_interface__", None) or getattr(
        buffer, "__array_interface__", {}
    )
    # That of a NumPy scalar describes a temporary copy, which "__ref" holds.
    if isinstance(interface.get("data"), tuple) and "__ref" not in interface:
        return of_interface(interface, getattr(buffer, "dtype", None))
    try:
        view = memoryview(buffer)
    except TypeError:
        raise TypeError(f"a {type(buffer).__name__} is no tensor, array or buffer") from None
    require(not view.readonly, view.c_contiguous, "O" not in re.sub(":[^:]*:", "", view.format))
    exported = (ctypes.c_char * view.nbytes).from_buffer(view)
    return Memory(ctypes.addressof(exported), view.nbytes, owner=exported)


def require(is_writable: bool, is_contiguous: bool, is_plain: bool) -> None:
    if not is_writable:
        raise ValueError("the buffer is read-only")
    if not is_contiguous:
        raise ValueError("the buffer is not contiguous in row-major order")
    if not is_plain:
        raise ValueError("the buffer's elements are not plain bytes in CPU or CUDA memory")


def of_tensor(tensor: Any, torch: Any) -> Memory:
    is_plain = tensor.layout == torch.strided and (tensor.is_cpu or tensor.is_cuda)
    is_plain = is_plain and not (
        tensor.is_conj() or tensor.is_neg() or tensor.is_quantized or tensor.is_nested
    )
    require(True, not is_plain or tensor.is_contiguous(), is_plain)
    stream = torch.cuda.current_stream(tensor.device).cuda_stream if tensor.is_cuda else 0
    return Memory(tensor.data_ptr(), tensor.nbytes, stream, tensor.untyped_storage())


def of_interface(interface: dict[str, Any], dtype: Any) -> Memory:
    (address, is_read_only), shape, kind = interface["data"], interface["shape"], interface["typestr"]
    item_size = getattr(dtype, "itemsize", None) or int(kind[2:])
    size = math.prod(shape) * item_size
    strides = enumerate(interface.get("strides") or ())
    is_dense = all(
        shape[axis] == 1 or stride == math.prod(shape[axis + 1 :]) * item_size for axis, stride in strides
    )
    has_objects = "'|O'" in repr([kind, interface.get("descr")]) or getattr(dtype, "hasobject", False)
    require(not is_read_only, is_dense or size == 0, not has_objects)
    return Memory(address, size, interface.get("stream") or 0)
