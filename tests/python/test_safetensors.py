import json
import random

import gpushim
import pytest
from gpushim._safetensors_header import DTYPES, read_header
from gpushim.safetensors import load_file


def contents(header, data=b""):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def tensor(dtype="U8", shape=(4,), offsets=(0, 4)):
    return {"dtype": dtype, "shape": shape, "data_offsets": offsets}


def every_kind():
    header, size = {"__metadata__": {"format": "pt"}}, 0
    for kind, (_, bits) in DTYPES.items():
        for shape, count in ([3, 8], 24), ([0, 2], 0), *[([], 1)] * (bits >= 8):
            header[f"{kind}{shape}"] = tensor(kind, shape, (size, size + count * bits // 8))
            size += count * bits // 8
    return header, size


@pytest.mark.parametrize(
    ("file", "complaint"),
    [
        (b"", "truncated"),
        (b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        (contents({})[:-1], "truncated"),
        (contents(b"{"), "not JSON"),
        (contents(b"\xff"), "not JSON"),
        (contents(b"[" * 100_000), "not JSON"),
        (contents([]), "not a JSON object"),
        (contents({"a": tensor()}, b"123"), "truncated: it has 71 bytes, and its header describes 72"),
        (contents({"a": tensor()}, b"12345"), "bytes after its last tensor"),
        (contents({"a": tensor(), "b": tensor()}, b"1234"), "'b' starts at byte"),
        (contents({"a": tensor(offsets=(1, 5))}, b"12345"), "'a' starts at byte"),
        (contents({"a": tensor(offsets=(4, 0))}, b"1234"), "has -4 bytes"),
        (contents({"a": tensor("F32")}, b"1234"), "does not fit F32"),
        (contents({"a": tensor("F6_E2M3")}, b"1234"), "dtype 'F6_E2M3'"),
        (contents({"a": tensor([])}, b"1234"), "dtype"),
        (contents({"a": tensor("F4", (8, 1))}, b"1234"), "odd length"),
        (contents({"a": tensor(shape=(-2, -2))}, b"1234"), "needs a dtype"),
        (contents({"a": tensor(shape=(4.0,))}, b"1234"), "needs a dtype"),
        (contents({"a": tensor(shape=[9] * 99_999)}, b"1234"), "needs a dtype"),
        (contents({"a": 1}), "needs a dtype"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_before_pytorch_is_asked_for_anything(tmp_path, file, complaint):
    (tmp_path / "bad").write_bytes(file)
    with pytest.raises(ValueError, match=f"cannot load .*/bad as safetensors: .*{complaint}"):
        load_file(tmp_path / "bad", "cuda:99")


def test_a_changed_header_is_refused_or_still_tiles_the_file(tmp_path):
    (header, size), chance, accepted = every_kind(), random.Random(1), 0
    for _ in range(500):
        file = bytearray(contents(header, bytes(size)))
        file[chance.randrange(len(file) - size)] = chance.choice(b'0123456789-"[]{},: x')
        (tmp_path / "file").write_bytes(file)
        try:
            with open(tmp_path / "file", "rb") as opened:
                entries = read_header(opened)
        except ValueError:
            continue
        accepted += 1
        assert sum(entry.size for entry in entries) == size == len(file) - entries[0].offset
    assert 0 < accepted < 500


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_every_kind_of_tensor_loads_as_safetensors_loads_it(python, tmp_path, device):
    torch = pytest.importorskip("torch")
    pytest.importorskip("safetensors")
    if device == "cuda" and not torch.version.cuda:
        pytest.skip("needs a PyTorch with CUDA")
    header, size = every_kind()
    # These make several batches.
    for number in range(40):
        header[f"large {number}"] = tensor("I32", [750_001], (size, size + 3_000_004))
        size += 3_000_004
    (tmp_path / "file").write_bytes(contents(header, random.Random(2).randbytes(size)))
    script = f"""
import gpushim, safetensors.torch, torch
ours, theirs = gpushim.safetensors.load_file("file", {device!r}), safetensors.torch.load_file("file")
assert ours.keys() == theirs.keys()
for name, tensor in ours.items():
    assert (tensor.dtype, tensor.shape, tensor.device.type) == (theirs[name].dtype, theirs[name].shape, {device!r}), name
    assert torch.equal(*(each.reshape(-1).view(torch.uint8).cpu() for each in (tensor, theirs[name]))), name
    assert tensor.untyped_storage().nbytes() == tensor.nbytes, name
again = torch.empty((5, 3), dtype=torch.bfloat16, device={device!r})
assert gpushim.read_into("file", again, 3) == 30
assert bytes(again.cpu().view(torch.uint8).flatten().tolist()) == open("file", "rb").read(33)[3:]"""
    python(script, f"{gpushim.get_prefix()}/bin/gpushim", "run", "--sim")
