"""Loads one 2 GiB safetensors file to the GPU with the gpushim package and with each peer.

Each loader runs in fresh processes, at its defaults and at the settings that suit it best. The loaders
take turns, and every load is compared with what was saved. docs/performance.md has the command.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

SIZE = 2 << 30
TENSORS = 32

Tensors = dict[str, torch.Tensor]
# Called with the path, untimed. What it returns is the load, which is timed.
Loader = Callable[[str], Callable[[], Tensors]]


class UnsoundError(Exception):
    """The run's figures cannot be trusted."""


def expected_tensors(count: int = TENSORS) -> Tensors:
    words = torch.arange(SIZE // 8, device="cuda").mul_(0x2545F4914F6CDD1D)
    return {f"t{index:04}": part for index, part in enumerate(words.view(torch.uint8).chunk(count))}


def check_and_clear(expected: Tensors, loaded: Tensors) -> bool:
    """The next load may get the same memory, and must not find the right bytes there."""
    is_right = all(torch.equal(loaded[key], tensor) for key, tensor in expected.items())
    for tensor in loaded.values():
        tensor.zero_()
    return is_right


def through_one_buffer(path: str, fill: Callable[[torch.Tensor], object]) -> Tensors:
    """For readers of bytes. It allocates and reads the header, as the readers of tensors have to."""
    with open(path, "rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data_start = file.tell()
    buffer = torch.empty(os.path.getsize(path), dtype=torch.uint8, device="cuda")
    fill(buffer)
    data = buffer[data_start:]
    return {name: data[slice(*entry["data_offsets"])] for name, entry in header.items()}


def gpushim(path: str) -> Callable[[], Tensors]:
    from gpushim.safetensors import load_file

    return lambda: load_file(path, "cuda")


def kvikio(path: str, method: str = "read", **settings: object) -> Callable[[], Tensors]:
    os.environ.update({f"KVIKIO_{name.upper()}": str(value) for name, value in settings.items()})
    from kvikio import CuFile

    def fill(buffer: torch.Tensor) -> None:
        with CuFile(path, "r") as file:
            getattr(file, method)(buffer)

    return lambda: through_one_buffer(path, fill)


def instanttensor(path: str, **settings: Any) -> Callable[[], Tensors]:
    from instanttensor import Backend, safe_open

    if "backend" in settings:
        settings["backend"] = Backend[settings["backend"]]

    def load() -> Tensors:
        with safe_open(path, framework="pt", device=0, **settings) as file:
            return dict(file.tensors())

    return load


def fastsafetensors(path: str, **settings: Any) -> Callable[[], Tensors]:
    from fastsafetensors import SafeTensorsFileLoader

    block = {"max_copy_block_size": settings.pop("block")} if "block" in settings else {}
    owners: list[Any] = []

    def load() -> Tensors:
        while owners:
            owners.pop().close()
        loader = SafeTensorsFileLoader(None, "cuda:0", **settings)
        loader.add_filenames({0: [path]})
        owners.append(loader.copy_files_to_device(**block))
        return {name: owners[-1].get_tensor(name) for name in loader.get_keys()}

    return load


def safetensors(path: str, **settings: Any) -> Callable[[], Tensors]:
    return lambda: load_file(path, device="cuda", **settings)


def prefetch(path: str, threads: int) -> Callable[[], Tensors]:
    """safetensors has it from 0.9."""

    def load() -> Tensors:
        with safe_open(path, "pt", device="cuda:0") as file:
            return dict(file.prefetch(threads=threads))

    return load


tuned_kvikio = partial(kvikio, compat_mode="ON", auto_direct_io_read=0)
LOADERS: dict[str, Loader] = {
    "libgpushim": gpushim,
    "KvikIO": kvikio,
    "KvikIO, raw_read": partial(kvikio, method="raw_read"),
    "KvikIO, 14 threads, buffered": partial(tuned_kvikio, nthreads=14),
    "KvikIO, 16 threads, buffered, 2 MiB": partial(
        tuned_kvikio, nthreads=16, task_size=2 << 20, bounce_buffer_size=2 << 20
    ),
    "KvikIO, 16 threads, direct": partial(tuned_kvikio, nthreads=16, auto_direct_io_read=1),
    "InstantTensor": instanttensor,
    "InstantTensor, MMAP": partial(instanttensor, backend="MMAP"),
    "InstantTensor, MMAP, 16 threads, 2 MiB": partial(
        instanttensor, backend="MMAP", concurrency=16, chunk_size=2 << 20, io_depth=32
    ),
    "fastsafetensors": fastsafetensors,
    "fastsafetensors, nogds, 128 MiB blocks": partial(
        fastsafetensors, nogds=True, bbuf_size_kb=64 << 10, block=128 << 20
    ),
    "safetensors": safetensors,
    "safetensors, pread": partial(safetensors, backend="pread"),
    **{
        f"safetensors, prefetch, {threads} threads": partial(prefetch, threads=threads)
        for threads in (8, 12, 16)
    },
}


def save(path: str, count: int = TENSORS) -> None:
    save_file({name: tensor.clone() for name, tensor in expected_tensors(count).items()}, path)
    os.sync()


def measure(name: str, path: str, count: int, state: str) -> dict[str, float]:
    """GB/s of this process's first load, of later ones, and of one with a cold page cache."""
    expected, load = expected_tensors(count), LOADERS[name](path)

    def speed() -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        loaded = load()
        torch.cuda.synchronize()
        elapsed = time.perf_counter() - start
        if not check_and_clear(expected, loaded):
            raise UnsoundError(f"{name} loaded wrong bytes")
        return SIZE / elapsed / 1e9

    if state == "cold":
        chill(path)
        return {"cold": speed()}
    return {"first": speed(), "repeated": statistics.median(speed() for _ in range(3))}


def chill(path: str) -> None:
    with open(path, "rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        with suppress(BlockingIOError):
            sample = bytearray(4 << 20)
            if os.preadv(file.fileno(), [sample], SIZE - len(sample), os.RWF_NOWAIT) == len(sample):
                raise UnsoundError("the file stays in the page cache; give a folder on a disk")


def warm(path: str) -> None:
    with open(path, "rb", buffering=0) as file:
        while file.read(1 << 20):
            pass


def in_fresh_process(function: Callable[..., Any], *arguments: object) -> Any:
    """Forks, which saves importing PyTorch each time. So this process must never start CUDA."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=os.path.abspath, help="a folder on a disk, for the file")
    parser.add_argument("--tensors", type=int, default=TENSORS, help="how many the file holds")
    parser.add_argument("--rounds", type=int, default=3, help="processes for each figure")
    parser.add_argument(
        "--json", type=lambda name: Path(name).resolve(), help="also write every sample to this file"
    )
    parser.add_argument("--only", choices=["warm", "cold"], help="one state of the page cache")
    parser.add_argument(
        "--peer", choices=LOADERS, action="append", metavar="NAME", help="run this one; may be repeated"
    )
    options = parser.parse_args()
    names = ["libgpushim", *(options.peer or LOADERS)]
    samples: dict[str, dict[str, list[float]]] = {name: {} for name in names}
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        os.chdir(folder)  # cuFile leaves its log in the working folder.
        path = os.path.abspath("model.safetensors")
        in_fresh_process(save, path, options.tensors)
        states = [options.only] if options.only else ["warm", "cold"]
        for state, _ in product(states, range(options.rounds)):
            for name in list(samples):
                if state == "warm":
                    warm(path)
                try:
                    figures = in_fresh_process(measure, name, path, options.tensors, state)
                    print(name, figures, file=sys.stderr)
                    for figure, speed in figures.items():
                        samples[name].setdefault(figure, []).append(speed)
                except Exception as error:
                    if isinstance(error, UnsoundError) or LOADERS[name] is gpushim:
                        raise
                    print(f"{name} is left out: {error!r}", file=sys.stderr)
                    del samples[name]
    headings = "".join(f"{figure:>9}" for figure in samples["libgpushim"])
    print(f"{f'GB/s, median of {options.rounds}':42}{headings}")
    for name, series in samples.items():
        print(f"{name:42}" + "".join(f"{statistics.median(speeds):9.2f}" for speeds in series.values()))
    if options.json:
        options.json.write_text(json.dumps(samples, indent=1) + "\n")


if __name__ == "__main__":
    main()
