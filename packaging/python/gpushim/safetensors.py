"""Loading safetensors files into PyTorch. Only this needs PyTorch, and nothing needs the safetensors package."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ._files import Ranges, adopted, open_file, read_ranges
from ._safetensors_header import read_header

if TYPE_CHECKING:
    import torch

__all__ = ["load_file"]

# Tensors are allocated while earlier ones are read, so a batch ends at either of these. The first ones are smaller.
FIRST_BATCH_BYTES, MOST_BATCH_BYTES = 32 << 20, 512 << 20
MOST_BATCH_TENSORS = 4096


def load_file(
    filename: str | os.PathLike[str], device: str | int | torch.device = "cpu"
) -> dict[str, torch.Tensor]:
    """Stands in for `safetensors.torch.load_file`. Each tensor owns its memory, and is complete on return.

    A truncated or inconsistent file raises ValueError before anything is allocated.
    """
    with open_file(filename) as file:
        try:
            entries = read_header(file)
        except ValueError as error:
            raise ValueError(f"cannot load {file.name} as safetensors: {error}") from None
        import torch

        if lacking := {entry.dtype for entry in entries if not hasattr(torch, entry.dtype)}:
            raise ValueError(f"cannot load {file.name}: PyTorch {torch.__version__} has no {min(lacking)}")
        place = torch.device(device)
        if place.type not in ("cpu", "cuda"):
            return {name: tensor.to(place) for name, tensor in load_file(filename).items()}
        tensors: dict[str, torch.Tensor] = {}

        def allocate() -> Iterator[Ranges]:
            batch: list[int] = []
            room = limit = FIRST_BATCH_BYTES
            for offset, size, name, dtype, shape in entries:
                tensors[name] = torch.empty(shape, dtype=getattr(torch, dtype), device=place)
                if size:
                    batch += tensors[name].data_ptr(), size, offset
                    room -= size
                if room <= 0 or len(batch) == 3 * MOST_BATCH_TENSORS:
                    yield batch
                    limit = min(2 * limit, MOST_BATCH_BYTES)
                    batch, room = [], limit
            if batch:
                yield batch

        stream = torch.cuda.current_stream(place).cuda_stream if place.type == "cuda" else 0
        try:
            with adopted(file.fileno()) as handle:
                count = read_ranges(handle, allocate(), stream)
            if count != sum(entry.size for entry in entries):
                raise ValueError(f"cannot load {file.name}: it was truncated while it was being read")
        except BaseException:
            # A notebook keeps the traceback, which would keep the memory.
            tensors.clear()
            raise
        return tensors
