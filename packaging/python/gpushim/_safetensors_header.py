"""The header of a safetensors file, checked against itself and against the file's size."""

from __future__ import annotations

import json
import math
import os
from typing import Any, BinaryIO, NamedTuple

# The format's own limit.
LARGEST_HEADER = 100_000_000
LENGTH_FIELD = 8

# For each of the format's types, PyTorch's name and the bits of an element.
DTYPES = {
    "BOOL": ("bool", 8),
    "U8": ("uint8", 8),
    "I8": ("int8", 8),
    "U16": ("uint16", 16),
    "I16": ("int16", 16),
    "U32": ("uint32", 32),
    "I32": ("int32", 32),
    "U64": ("uint64", 64),
    "I64": ("int64", 64),
    "F4": ("float4_e2m1fn_x2", 4),
    "F8_E4M3": ("float8_e4m3fn", 8),
    "F8_E4M3FNUZ": ("float8_e4m3fnuz", 8),
    "F8_E5M2": ("float8_e5m2", 8),
    "F8_E5M2FNUZ": ("float8_e5m2fnuz", 8),
    "F8_E8M0": ("float8_e8m0fnu", 8),
    "F16": ("float16", 16),
    "BF16": ("bfloat16", 16),
    "F32": ("float32", 32),
    "F64": ("float64", 64),
    "C64": ("complex64", 64),
}


class Entry(NamedTuple):
    # From the start of the file.
    offset: int
    size: int
    name: str
    # These two are PyTorch's.
    dtype: str
    shape: list[int]


def read_header(file: BinaryIO) -> list[Entry]:
    """The tensors in the order of their data. Raises ValueError, which says what is wrong."""
    file_size, length = os.fstat(file.fileno()).st_size, int.from_bytes(file.read(LENGTH_FIELD), "little")
    if length > LARGEST_HEADER:
        raise ValueError(f"its header would have {length} bytes; is it another format, or a Git LFS pointer?")
    end = LENGTH_FIELD + length
    if end > file_size:
        raise ValueError(f"it is truncated: it has {file_size} bytes, and its header alone needs {end}")
    try:
        header = json.loads(file.read(length).decode())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"its header is not JSON: {error}") from None
    if not isinstance(header, dict):
        raise ValueError("its header is not a JSON object")  # noqa: TRY004, since the file is at fault and not the caller.
    header.pop("__metadata__", None)
    entries = sorted(entry_of(name, fields, end) for name, fields in header.items())
    for entry in entries:
        if entry.offset != end:
            raise ValueError(
                f"tensor {entry.name!r} starts at byte {entry.offset}, but what comes before it ends at {end}"
            )
        end += entry.size
    if end != file_size:
        fault = "it is truncated" if end > file_size else "there are bytes after its last tensor"
        raise ValueError(f"{fault}: it has {file_size} bytes, and its header describes {end}")
    return entries


def entry_of(name: str, fields: Any, data_start: int) -> Entry:
    try:
        kind, shape, (start, end) = fields["dtype"], fields["shape"], fields["data_offsets"]
        are_counts = all(type(number) is int and 0 <= number < 1 << 63 for number in [*shape, start, end])
    except (KeyError, TypeError, ValueError):
        are_counts = False
    # Multiplying out a much longer shape could take minutes.
    if not are_counts or type(shape) is not list or len(shape) > 64:
        raise ValueError(f"tensor {name!r} needs a dtype, a shape of up to 64 counts, and two data offsets")
    if type(kind) is not str or kind not in DTYPES:
        raise ValueError(
            f"tensor {name!r} has the dtype {kind!r}, which is unknown or has no counterpart in PyTorch"
        )
    dtype, bits = DTYPES[kind]
    if math.prod(shape) * bits != (end - start) * 8:
        raise ValueError(
            f"tensor {name!r} has {end - start} bytes, which does not fit {kind} of shape {shape}"
        )
    if bits == 4:
        if shape[-1] % 2:
            raise ValueError(f"tensor {name!r} has rows of an odd length, but PyTorch keeps {kind} in pairs")
        shape = [*shape[:-1], shape[-1] // 2]
    return Entry(data_start + start, end - start, name, dtype, shape)
