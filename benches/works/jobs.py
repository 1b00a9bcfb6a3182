"""Whole jobs of PyTorch, Transformers, CuPy, JAX and numba. The argument is a folder that all sides share."""

import fcntl
import gc
import os
import sys
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
import torchvision
import transformers

from . import Work, Works, serve

FOLDER = Path(sys.argv[1])
WEIGHTS, CHECKPOINT = FOLDER / "model.safetensors", FOLDER / "checkpoint.pt"
release_pinned = torch._C._host_emptyCache


def checksum(result: Any) -> list[int]:
    """Samples each array in the result. The samples are too small for the layer to take."""
    if isinstance(result, torch.nn.Module):
        result = result.state_dict()
    if isinstance(result, dict):
        return [part for name in sorted(result) for part in checksum(result[name])]
    flat = torch.as_tensor(result).detach().flatten()
    return [zlib.crc32(flat[:: len(flat) // 4001 + 1].double().cpu().numpy().tobytes())]


def job(timed: Callable[[], Any], before: Callable[[], Any] = lambda: None) -> Work:
    return Work(timed, checksum, before)


def language_model() -> Any:
    """A Qwen2 of 1.3 GB."""
    torch.manual_seed(1)
    config = transformers.Qwen2Config(
        vocab_size=64000,
        hidden_size=2048,
        intermediate_size=7168,
        num_hidden_layers=9,
        num_attention_heads=16,
        num_key_value_heads=8,
        tie_word_embeddings=True,
    )
    with torch.device("cuda"):
        return transformers.AutoModelForCausalLM.from_config(config, dtype=torch.float16).eval()


def tokens(count: int) -> torch.Tensor:
    return torch.arange(100, 100 + count, device="cuda").unsqueeze(0)


def training(is_pinned: bool = False, **loading: Any) -> Work:
    torch.manual_seed(1)
    batches: Any = [torch.rand(192, 3, 224, 224, pin_memory=is_pinned)] * 8
    if loading:
        batches = torch.utils.data.DataLoader(
            batches, batch_size=None, collate_fn=torch.clone, persistent_workers=True, **loading
        )
    network = torchvision.models.resnet18().to("cuda", memory_format=torch.channels_last)
    optimizer, classes = torch.optim.SGD(network.parameters()), torch.arange(192, device="cuda")

    def epoch() -> torch.Tensor:
        for on_host in batches:
            images = on_host.cuda(non_blocking=True)
            network.zero_grad()
            with torch.autocast("cuda"):
                torch.nn.functional.cross_entropy(network(images), classes).backward()
            optimizer.step()
        return images

    return job(epoch)


def generating() -> Work:
    length = {"min_new_tokens": 24, "max_new_tokens": 24}
    return job(partial(language_model().generate, tokens(16), do_sample=False, pad_token_id=0, **length))


def offloading_weights() -> Work:
    import accelerate

    model = accelerate.cpu_offload(language_model().cpu().requires_grad_(False), "cuda")
    return job(lambda: model(tokens(100)).logits)


def offloading_activations() -> Work:
    model = language_model()

    def step() -> Any:
        with torch.autograd.graph.save_on_cpu():
            output = model(tokens(400), labels=tokens(400))
        output.loss.backward()
        return output.logits

    return job(step, model.zero_grad)


def loading(load: Callable[[], Any], is_cached: bool = True) -> Work:
    with open(FOLDER / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not CHECKPOINT.exists():
            model = language_model()
            model.save_pretrained(FOLDER)
            torch.save(model.state_dict(), CHECKPOINT)
            os.sync()

    def forget() -> None:
        release_pinned()
        if not is_cached:
            gc.collect()  # The kernel keeps pages that are still mapped.
            with open(WEIGHTS, "rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    return job(load, forget)


def from_pretrained() -> Any:
    return transformers.AutoModelForCausalLM.from_pretrained(FOLDER, device_map="cuda")


def loading_in_place(is_cached: bool) -> Work:
    """As vLLM loads: the model exists, and each tensor of the mapped file is copied into it."""
    state = language_model().state_dict()

    def load() -> Any:
        for name, tensor in safetensors.torch.load_file(WEIGHTS).items():
            state[name].copy_(tensor)
        return state

    def checksum_and_clear(loaded: Any) -> list[int]:
        summary = checksum(loaded)
        torch._foreach_zero_(list(state.values()))
        return summary

    return loading(load, is_cached)._replace(summarise=checksum_and_clear)


def saving() -> Work:
    folder = FOLDER / str(os.getpid())
    return Work(
        partial(language_model().save_pretrained, folder),
        lambda _: checksum(safetensors.torch.load_file(folder / WEIGHTS.name)),
    )


def moving_a_network() -> Work:
    torch.manual_seed(1)
    network = torchvision.models.resnext101_32x8d()
    return job(lambda: network.cuda().cpu())


def pinning() -> Work:
    return Work(lambda: torch.empty(1 << 30, pin_memory=True), torch.Tensor.is_pinned, release_pinned)


def snapshot() -> Work:
    state = language_model().state_dict()
    return job(
        lambda: {name: part.to("cpu", non_blocking=True) for name, part in state.items()}, release_pinned
    )


def round_trips(shape: tuple[int, ...], dtype: str, steps: int) -> Work:
    array = np.random.default_rng(1).integers(100, size=shape).astype(dtype)

    def run() -> Any:
        for _ in range(steps):
            processed = torch.from_numpy(array).cuda().mul(2).cpu()
        return processed

    return job(run)


def scalars() -> Work:
    return job(lambda: [torch.tensor(number, device="cuda").item() for number in range(1000)])


def numba_round_trip() -> Work:
    from numba import cuda

    array = np.linspace(0, 1, 30_000_000)
    return job(lambda: cuda.to_device(array).copy_to_host())


def cupy_upload() -> Work:
    import cupy

    array = np.arange(250_000_000, dtype=np.int32)
    return job(lambda: cupy.asarray(array), cupy.get_default_pinned_memory_pool().free_all_blocks)


def jax_download() -> Work:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    array = jax.numpy.arange(250_000_000)
    return Work(lambda: np.asarray(array * 3), lambda result: checksum(result[::997].copy()))


WORKS: Works = {
    "Training, batches in memory": (3, training),
    "Training, batches pinned": (3, partial(training, is_pinned=True)),
    "Training, loader workers": (3, partial(training, num_workers=4)),
    "Training, workers and pin_memory": (3, partial(training, num_workers=4, pin_memory=True)),
    "Generating tokens": (3, generating),
    "Forward, weights offloaded": (3, offloading_weights),
    "Step, activations offloaded": (3, offloading_activations),
    "from_pretrained": (3, partial(loading, from_pretrained)),
    "from_pretrained, uncached": (3, partial(loading, from_pretrained, False)),
    "Loading in place": (3, partial(loading_in_place, True)),
    "Loading in place, uncached": (3, partial(loading_in_place, False)),
    "safetensors' load_file": (3, partial(loading, partial(safetensors.torch.load_file, WEIGHTS, "cuda"))),
    "torch.load": (3, partial(loading, partial(torch.load, CHECKPOINT, "cuda"))),
    "save_pretrained": (3, saving),
    "ResNeXt-101 up and back": (5, moving_a_network),
    "Pinning 4 GiB": (3, pinning),
    "A model's first pinned snapshot": (3, snapshot),
    "Video frames, 640x480": (7, partial(round_trips, (480, 640, 3), "uint8", 200)),
    "Video frames, 1080p": (5, partial(round_trips, (1080, 1920, 3), "uint8", 100)),
    "A control loop": (7, partial(round_trips, (8, 96), "float32", 1000)),
    "Scalars up and back": (7, scalars),
    "numba, 240 MB up and back": (3, numba_round_trip),
    "CuPy's first asarray, 1 GB": (3, cupy_upload),
    "JAX to NumPy, 1 GB": (3, jax_download),
}

if __name__ == "__main__":
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    serve(WORKS, torch.cuda.synchronize)
