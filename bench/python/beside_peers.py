"""Checks, then times, Wideload beside eager PyTorch, torch.compile and XLA.

Prints each one's speed as a fraction of an aligned copy's, or for a product, of cuBLAS's on the next
multiples of 16. A peer that has no figure was not run, or returned padded rows.
"""

import argparse
import os
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import jax
import torch
from timing import Call, device_seconds, queued_seconds, seconds
from torch import Tensor

import wideload

CONTENDERS = ("Wideload", "PyTorch", "torch.compile", "XLA")
ELEMENTS = 2**27  # Of a gather or a conversion.


@dataclass
class Job:
    operands: list[Tensor]
    ours: Callable[..., Tensor]
    pytorch: Callable[..., Tensor]
    xla: Callable[..., Any] | None = None
    aligned: Call | None = None  # For a product.


def noise(*shape: int, kind: str = "bfloat16") -> Tensor:
    dtype = getattr(torch, kind)
    if dtype.is_floating_point:
        return torch.randn(shape, dtype=dtype, device="cuda")
    return torch.randint(127, shape, dtype=dtype, device="cuda")


def permutation(kind: str, shape: list[int], order: list[int]) -> Job:
    return Job(
        [noise(*shape, kind=kind)],
        lambda x: wideload.contiguous(x.permute(order)),
        lambda x: x.permute(order).contiguous(),
        lambda x: x.transpose(order),
    )


def small_permutation(seed: int) -> Job:
    """From 64 KiB to 32 MiB, of rank 2 to 8, with odd extents. XLA is left out: it would time the host."""
    draw = random.Random(seed)
    kind, size = (("uint8", 1), ("bfloat16", 2), ("float32", 4), ("float64", 8))[seed % 4]
    room = 2 ** draw.uniform(16, 25) / size
    shape = []
    for left in range(draw.randint(2, 8), 0, -1):
        share = 1 if left == 1 else draw.uniform(0.6, 1.4) / left
        shape.append(max(int(room**share) | 1, 3))
        room /= shape[-1]
    order = list(range(len(shape)))
    while order == sorted(order):
        draw.shuffle(order)
    return replace(permutation(kind, shape, order), xla=None)


def concatenation(pieces: int, rows: int, width: int) -> Job:
    parts = [noise(rows, width + piece % 3 * 2) for piece in range(pieces)]
    return Job(parts, lambda *xs: wideload.cat(xs, 1), lambda *xs: torch.cat(xs, 1))


def gather(width: int) -> Job:
    operands = [noise(ELEMENTS // width, width), torch.randperm(ELEMENTS // width, device="cuda")]
    return Job(operands, wideload.take, lambda x, indices: x.index_select(0, indices))


def conversion(width: int) -> Job:
    def ours(x: Tensor) -> Tensor:
        out = x.new_empty(x.T.shape, dtype=torch.float32)
        wideload.copy(out, x.T)
        return out

    def theirs(x: Tensor) -> Tensor:
        return x.T.to(torch.float32, memory_format=torch.contiguous_format)

    return Job([noise(ELEMENTS // width, width)], ours, theirs)


def product(extents: list[int], storage: str) -> Job:
    def operands(batches: int, m: int, n: int, k: int) -> list[Tensor]:
        shapes = [(m, k) if storage[0] == "N" else (k, m), (k, n) if storage[1] == "N" else (n, k)]
        return [noise(batches, *shape).squeeze(0) for shape in shapes]

    def turned(a: Any, b: Any) -> tuple[Any, Any]:
        return a if storage[0] == "N" else a.mT, b if storage[1] == "N" else b.mT

    def theirs(a: Any, b: Any) -> Any:
        left, right = turned(a, b)
        return left @ right

    padded = operands(extents[0], *(extent + -extent % 16 for extent in extents[1:]))
    return Job(
        operands(*extents),
        lambda a, b: wideload.matmul(*turned(a, b)),
        theirs,
        theirs,
        partial(theirs, *padded),
    )


def cases() -> Iterator[tuple[str, Callable[[], Job]]]:
    def table(name: str) -> list[list[str]]:
        lines = (Path(__file__).parents[1] / name).read_text(encoding="utf-8-sig").splitlines()
        return [line.split("\t") for line in lines if not line.startswith("#")]

    def numbers(field: str) -> list[int]:
        return [int(word) for word in field.split()]

    for name, kind, shape, order in table("permutations.tsv"):
        yield name, partial(permutation, kind, numbers(shape), numbers(order))
    for seed in range(40):
        yield f"small.{seed:02}", partial(small_permutation, seed)
    for sizes in ((2, 16384, 4099), (2, 4194304, 3), (27, 131072, 15), (200, 2048, 129), (1000, 1, 50001)):
        yield "cat." + "x".join(map(str, sizes)), partial(concatenation, *sizes)
    for width in (46, 197, 1001, 2730):
        yield f"gather.{width}", partial(gather, width)
    for width in (197, 1001, 4096):
        yield f"convert.transposed-{width}", partial(conversion, width)
    for name, extents, storage in table("products.tsv"):
        yield name, partial(product, numbers(extents), storage)


@cache
def seconds_per_byte() -> float:
    """Read or written by an aligned copy."""
    halves = noise(2, 2**28, kind="uint8")
    return float(seconds({"copy": partial(halves[0].copy_, halves[1])}, calls=10)["copy"] / halves.nbytes)


def speeds(job: Job) -> dict[str, float]:
    expected, got = job.pytorch(*job.operands), job.ours(*job.operands)
    if job.aligned:
        assert (got.float() - expected).norm() < 6e-3 * expected.float().norm(), "wrong result"
    else:
        assert torch.equal(got, expected), "wrong result"
    calls = {"Wideload": partial(job.ours, *job.operands), "PyTorch": partial(job.pytorch, *job.operands)}
    if len(job.operands) <= 32:  # With hundreds, compiling takes minutes.
        torch.compiler.reset()
        compiled = partial(torch.compile(job.pytorch, dynamic=False), *job.operands)
        if compiled().is_contiguous():
            calls["torch.compile"] = compiled
    times = device_seconds({**calls, "aligned": job.aligned} if job.aligned else dict(calls))
    if job.xla:
        times["XLA"] = queued_seconds(partial(jax.jit(job.xla), *map(jax.dlpack.from_dlpack, job.operands)))
    moved = expected.numel() * (job.operands[0].itemsize + expected.itemsize)
    baseline = times.pop("aligned") if job.aligned else moved * seconds_per_byte()
    return {name: baseline / taken for name, taken in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", nargs="*", default=[""], help="run the cases whose names start so")
    prefixes = tuple(parser.parse_args().prefix)
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax.config.update("jax_enable_x64", True)
    print(f"# {torch.cuda.get_device_name()}, PyTorch {torch.__version__}, JAX {jax.__version__}")
    print("case", *CONTENDERS, sep="\t")
    for name, make_job in cases():
        if name.startswith(prefixes):
            found = speeds(make_job())
            print(
                name,
                *(f"{found[who]:.3f}" if who in found else "" for who in CONTENDERS),
                sep="\t",
                flush=True,
            )
            torch.cuda.empty_cache()


if __name__ == "__main__":
    main()
