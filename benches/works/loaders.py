"""Loaders that call cuFile. The argument is the file that peers.py has saved."""

import sys
from functools import partial

import peers
import torch

from . import Work, serve


def loading(name: str) -> Work:
    return Work(peers.LOADERS[name](sys.argv[1]), partial(peers.check_and_clear, peers.expected_tensors()))


if __name__ == "__main__":
    all_rounds = {"KvikIO": 21, "KvikIO, raw_read": 9, "fastsafetensors": 5}
    serve(
        {name: (rounds, partial(loading, name)) for name, rounds in all_rounds.items()},
        torch.cuda.synchronize,
    )
