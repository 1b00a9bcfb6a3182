"""One side of unchanged.py or drop_in.py. It never calls libgpushim.

It prints the works that it offers, each with the rounds that it deserves. Then it answers a line
"time WORK" with the seconds that the work took, and "check WORK" with whether its result was right.
"""

import ctypes
import json
import os
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

MIB = 1 << 20


class Work(NamedTuple):
    rounds: int
    timed: Callable[[], Any]
    is_right: Callable[[Any], Any]
    before: Callable[[], Any] = lambda: None


# The works by name, and how to wait for the GPU.
Offer = tuple[dict[str, Work], Callable[[], Any]]


def frameworks(folder: str) -> Offer:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import cupy
    import jax
    import safetensors.torch
    import torch
    import transformers

    # Both are pinned or on the GPU, so the checks themselves never go through the layer.
    pinned = torch.empty(1024 * MIB, dtype=torch.uint8, pin_memory=True)
    expected = torch.randint(0, 255, pinned.shape, dtype=torch.uint8, device="cuda")
    host = torch.empty(pinned.shape, dtype=torch.uint8).copy_(pinned.copy_(expected))
    array = cupy.from_dlpack(expected)

    def is_on_gpu(result: Any) -> bool:
        return bool(torch.equal(torch.from_dlpack(result), expected))

    def is_on_host(result: Any) -> bool:
        return bool(torch.equal(torch.as_tensor(result).view(torch.int64), pinned.view(torch.int64)))

    batch, small = torch.rand(64, 3, 224, 224), torch.rand(256)
    batch_on_gpu, counter = batch.pin_memory().cuda(), torch.zeros(256, device="cuda")

    def copy_small() -> torch.Tensor:
        for _ in range(1000):
            copy = small.to("cuda")
        return copy

    def launch() -> torch.Tensor:
        for _ in range(2000):
            counter.add_(1)
        return counter

    transformers.logging.disable_progress_bar()
    shape = {"hidden_size": 2048, "intermediate_size": 8192, "num_hidden_layers": 16, "vocab_size": 128256}
    config = transformers.LlamaConfig(
        **shape, num_attention_heads=32, num_key_value_heads=8, tie_word_embeddings=True
    )
    with torch.device("cuda"):
        model = transformers.LlamaForCausalLM(config).bfloat16()
    weights = {name: weight.detach().clone() for name, weight in model.named_parameters()}
    saved = f"{folder}/{os.getpid()}"
    model.save_pretrained(saved)
    os.sync()

    def are_weights(found: dict[str, torch.Tensor]) -> bool:
        return all(torch.equal(found[name].cuda(), weight) for name, weight in weights.items())

    def is_model(found: Any) -> bool:
        return are_weights(dict(found.named_parameters()))

    works = {
        "PyTorch, 1 GiB to the GPU": Work(7, lambda: host.to("cuda"), is_on_gpu),
        "PyTorch, 1 GiB back": Work(5, expected.cpu, is_on_host),
        "PyTorch, a 37 MiB batch": Work(41, lambda: batch.to("cuda"), batch_on_gpu.equal),
        "PyTorch, 1,000 copies of 1 KiB": Work(151, copy_small, lambda copy: copy.cpu().equal(small)),
        "PyTorch, 2,000 kernel launches": Work(
            151, launch, lambda total: total.eq(2000).all(), counter.zero_
        ),
        "cupy.asarray, 1 GiB": Work(15, lambda: cupy.asarray(host.numpy()), is_on_gpu),
        "CuPy's get, 1 GiB": Work(5, array.get, is_on_host),
        "jax.device_put, 1 GiB": Work(7, lambda: jax.device_put(host.numpy()).block_until_ready(), is_on_gpu),
        "model.cpu(), 2.5 GB": Work(3, model.cpu, is_model, model.cuda),
        "model.cuda(), 2.5 GB": Work(3, model.cuda, is_model, model.cpu),
        "safetensors' load_file, 2.5 GB": Work(
            3, lambda: safetensors.torch.load_file(f"{saved}/model.safetensors", "cuda"), are_weights
        ),
        "from_pretrained, 2.5 GB": Work(
            5, lambda: transformers.LlamaForCausalLM.from_pretrained(saved, device_map="cuda"), is_model
        ),
    }
    return works, torch.cuda.synchronize


def loaders(path: str) -> Offer:
    import peers
    import torch

    expected = peers.expected_tensors()

    def work(name: str, rounds: int) -> Work:
        # A loader is first imported in its side's turn, so that it sees what drop_in.py shows that side.
        prepare = cache(partial(peers.LOADERS[name], path))
        return Work(rounds, lambda: prepare()(), partial(peers.check_and_clear, expected), prepare)

    all_rounds = {"KvikIO": 21, "KvikIO, raw_read": 9, "fastsafetensors": 5}
    return {name: work(name, rounds) for name, rounds in all_rounds.items()}, torch.cuda.synchronize


def driver() -> Offer:
    """Plain driver calls, so that many processes start quickly. Each work moves the same 64 MiB four times."""
    cuda = ctypes.CDLL("libcuda.so.1")
    word = ctypes.c_uint64

    def call(function: str, *arguments: object) -> None:
        if code := getattr(cuda, function)(*arguments):
            sys.exit(f"{function} failed with {code}")

    def words(*values: int) -> Any:
        return (word * len(values))(*values)

    size, context, stream, allocation = 64 * MIB, word(), word(), word()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    call("cuStreamCreate", ctypes.byref(stream), 0)
    call("cuMemAlloc_v2", ctypes.byref(allocation), word(2 * size))
    sent, received = bytearray(os.urandom(size)), bytearray(size)
    source, destination = (ctypes.addressof(ctypes.c_char.from_buffer(data)) for data in (sent, received))
    device = allocation.value

    def linear(piece: int) -> Callable[[int, int], None]:
        def copy(to: int, start: int) -> None:
            for offset in range(0, size, piece):
                call("cuMemcpy", word(to + offset), word(start + offset), word(piece))

        return copy

    def pitched(width: int) -> Callable[[int, int], None]:
        def end(address: int) -> tuple[int, ...]:
            """Half of a CUDA_MEMCPY2D, of type CU_MEMORYTYPE_UNIFIED. The device's rows have gaps."""
            return 0, 0, 4, 0, address, 0, 2 * width if address == device else width

        return lambda to, start: call("cuMemcpy2D_v2", words(*end(start), *end(to), width, size // width))

    def batch(piece: int) -> Callable[[int, int], None]:
        count, in_stream_order = size // piece, words(1, 0, 0)
        arrays = {base: words(*range(base, base + size, piece)) for base in (source, destination, device)}
        rest = words(*[piece] * count), word(count), in_stream_order, words(0), word(1), stream
        return lambda to, start: call("cuMemcpyBatchAsync_v2", arrays[to], arrays[start], *rest)

    def both_ways(name: str, copy: Callable[[int, int], None]) -> dict[str, Work]:
        def repeat(to: int, start: int) -> None:
            for _ in range(4):
                copy(to, start)

        def prepare(uploads_first: bool) -> None:
            ctypes.memset(destination, 0, size)
            call("cuMemsetD8_v2", word(device), 0, word(2 * size))
            if uploads_first:
                copy(device, source)

        def has_arrived(downloads_first: bool) -> bool:
            if downloads_first:
                copy(destination, device)
            call("cuCtxSynchronize")
            return received == sent

        return {
            f"{name} up": Work(
                7, lambda: repeat(device, source), lambda _: has_arrived(True), lambda: prepare(False)
            ),
            f"{name} down": Work(
                7, lambda: repeat(destination, device), lambda _: has_arrived(False), lambda: prepare(True)
            ),
        }

    copies = {
        "64 MiB": linear(size),
        "8 MiB": linear(8 * MIB),
        "2 MiB": linear(2 * MIB),
        "rows of 4 KiB": pitched(4096),
        "rows of 256 bytes": pitched(256),
    }
    if hasattr(cuda, "cuMemcpyBatchAsync_v2"):
        copies |= {"a batch of 1 MiB entries": batch(MIB), "a batch of 64 KiB entries": batch(64 << 10)}
    works = {title: work for name, copy in copies.items() for title, work in both_ways(name, copy).items()}
    return works, lambda: call("cuCtxSynchronize")


GROUPS: dict[str, Callable[..., Offer]] = {"frameworks": frameworks, "loaders": loaders, "driver": driver}


def main() -> None:
    works, synchronize = GROUPS[sys.argv[1]](*sys.argv[2:])
    print(json.dumps({name: work.rounds for name, work in works.items()}), flush=True)
    result = None
    for line in sys.stdin:
        action, name = line.strip().split(" ", 1)
        work = works[name]
        if action == "check":
            is_right, result = bool(work.is_right(result)), None
            print(json.dumps(is_right), flush=True)
            continue
        work.before()
        synchronize()
        start = time.perf_counter()
        result = work.timed()
        synchronize()
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
