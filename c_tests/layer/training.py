"""Trains a small PyTorch model and prints results that must not depend on `gpushim run`. It needs a GPU.

It has data-loader workers, a CUDA graph, the profiler and one NCCL rank.
docs/maintainers/testing.md has the command.
"""

import hashlib
import os
from collections.abc import Iterator

import torch
from torch import Tensor, distributed, nn
from torch.profiler import ProfilerActivity, profile
from torch.utils.data import DataLoader, Dataset

# A batch is 8 MiB, so the driver layer takes its copy.
FEATURES, CLASSES, BATCH, STEPS_IN_PHASE = 32768, 10, 64, 8


class Samples(Dataset):
    def __len__(self) -> int:
        return 3 * STEPS_IN_PHASE * BATCH

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        return torch.randn(FEATURES, generator=torch.Generator().manual_seed(index)), index % CLASSES


class Trainer:
    def __init__(self) -> None:
        self.model = nn.Sequential(nn.Linear(FEATURES, 256), nn.ReLU(), nn.Linear(256, CLASSES)).cuda()
        self.optimizer = torch.optim.SGD(self.model.parameters(), lr=0.01, momentum=0.9)
        self.inputs = torch.zeros(BATCH, FEATURES, device="cuda")
        self.labels = torch.zeros(BATCH, dtype=torch.int64, device="cuda")

    def batches(self, loader: Iterator[tuple[Tensor, Tensor]]) -> Iterator[int]:
        for number in range(STEPS_IN_PHASE):
            inputs, labels = next(loader)
            self.inputs.copy_(inputs, non_blocking=number % 2 == 0)
            self.labels.copy_(labels)
            yield number

    def step(self) -> Tensor:
        self.optimizer.zero_grad()
        loss = nn.functional.cross_entropy(self.model(self.inputs), self.labels)
        loss.backward()
        for parameter in self.model.parameters():
            distributed.all_reduce(parameter.grad)
        self.optimizer.step()
        return loss.detach()


def train() -> None:
    trainer = Trainer()
    # The workers are forked from a process in which CUDA, and so the transfer engine, already runs.
    loader = iter(DataLoader(Samples(), BATCH, num_workers=2, multiprocessing_context="fork"))

    # A capture needs steps on another stream than the default one before it.
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        print("eager", [trainer.step().item().hex() for _ in trainer.batches(loader)])
    torch.cuda.current_stream().wait_stream(stream)

    with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]) as profiler:
        print("profiled", [trainer.step().item().hex() for _ in trainer.batches(loader)])
    on_gpu = [event.name for event in profiler.events() if event.device_type.name == "CUDA"]
    kernels = sorted(name for name in on_gpu if not name.startswith("Mem"))
    if not kernels:
        raise SystemExit("the profiler saw no kernel")
    print("kernels", len(kernels), hashlib.sha256(repr(kernels).encode()).hexdigest())

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        loss = trainer.step()
    for number in trainer.batches(loader):
        graph.replay()
        print("replayed", number, loss.item().hex())

    for name, weights in trainer.model.cpu().state_dict().items():
        print(name, hashlib.sha256(weights.numpy()).hexdigest())


def main() -> None:
    os.environ.update(CUBLAS_WORKSPACE_CONFIG=":4096:8", NCCL_SOCKET_IFNAME="lo")
    torch.use_deterministic_algorithms(True)
    torch.manual_seed(0)
    distributed.init_process_group("nccl", store=distributed.HashStore(), rank=0, world_size=1)
    train()
    distributed.destroy_process_group()


if __name__ == "__main__":
    main()
