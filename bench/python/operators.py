"""Random calls of the operators that wideload.torch.enable() can take over, with and without it.

Prints whether each is taken by default, and its time in microseconds: on the GPU alone, and back to back
with the host's share. Those that are not taken are timed as though they were, to judge the choice by.
"""

import argparse
import math
import random
from collections.abc import Callable
from functools import partial

import torch
from timing import Call, device_seconds, seconds
from torch import Tensor

import wideload.torch

TYPES = [torch.uint8, torch.bfloat16, torch.bfloat16, torch.float32, torch.int64]
FLOATS = [torch.half, torch.bfloat16, torch.float32]


def between(least: float, most: float) -> int:
    return round(least * math.pow(most / least, random.random()))


def extent(least: int, most: int) -> int:
    return max(between(least, most) // 16, 1) * 16 if random.random() < 0.4 else between(least, most)


def array(shape: list[int], dtype: torch.dtype) -> Tensor:
    return torch.empty(shape, dtype=torch.float32, device="cuda").normal_().to(dtype)


def shape_of(elements: int, rank: int) -> list[int]:
    most = round(elements ** (1.3 / rank))
    inner = [extent(2, most) for _ in range(rank - 1)]
    return [max(elements // math.prod(inner), 2), *inner]


def view(elements: int, dtype: torch.dtype) -> Tensor:
    rank = random.randint(2, 5)
    x = array(shape_of(elements, rank), dtype)
    kind = random.choice(["permuted", "permuted", "sliced", "repeated"])
    if kind == "permuted":
        return x.permute(random.sample(range(rank), rank))
    axis = random.randrange(1, rank)
    return x.chunk(2, axis)[1] if kind == "sliced" else x.narrow(axis, 0, 1).expand_as(x)


def describe(x: Tensor) -> str:
    return f"{str(x.dtype).removeprefix('torch.')}{list(x.shape)}{list(x.stride())}".replace(" ", "")


def copy(elements: int) -> tuple[str, Call]:
    x = view(elements, random.choice(TYPES))
    return describe(x), partial(x.clone, memory_format=torch.contiguous_format)


def convert(elements: int) -> tuple[str, Call]:
    source, to = random.sample(FLOATS, 2)
    x = view(elements, source)
    return f"{describe(x)} {to}", partial(x.to, to)


def cat(elements: int) -> tuple[str, Call]:
    count, rank, dtype = between(2, random.choice([4, 100])), random.randint(2, 4), random.choice(TYPES)
    shape, axis = shape_of(elements // count, rank), random.randrange(rank)
    pieces = [array(shape, dtype) for _ in range(count)]
    if random.random() < 0.3:
        pieces = [x.chunk(2, -1)[1] for x in pieces]
    return f"{count} of {describe(pieces[0])} along {axis}", partial(torch.cat, pieces, axis)


def gather(elements: int) -> tuple[str, Call]:
    width = extent(2, 8192)
    x = array([elements // width + 1, width], random.choice(TYPES))
    rows = torch.randint(len(x), (len(x),), device="cuda")
    return (
        (f"{describe(x)} []", lambda: x[rows])
        if random.random() < 0.5
        else (describe(x), partial(x.index_select, 0, rows))
    )


def product(elements: int) -> tuple[str, Call]:
    batches = random.choice([1, 1, between(2, 256)])
    m, n, k = (extent(4, round(4 * (elements / batches) ** 0.5) + 4) for _ in range(3))
    a, b = (
        array([batches, *shape], torch.bfloat16)
        if random.random() < 0.6
        else array([batches, *shape[::-1]], torch.bfloat16).mT
        for shape in ([m, k], [k, n])
    )
    name = f"{describe(a)} {describe(b)}"
    if batches > 1:
        return name, partial(torch.bmm, a, b)
    if random.random() < 0.5:
        return name, partial(torch.mm, a[0], b[0])
    return name + " bias", partial(torch.addmm, array([n], torch.bfloat16), a[0], b[0])


def measure(call: Call) -> tuple[bool, list[float]]:
    with wideload.torch.enable():
        wideload.torch.report(reset=True)
        call()
        is_taken = any(calls.taken for calls in wideload.torch.report().values())
    times = []
    for timer in (device_seconds, partial(seconds, calls=8)):
        for setting in (wideload.torch.disable, partial(wideload.torch.enable, everything=True)):
            with setting():
                times.append(timer({"": call})[""] * 1e6)
    return is_taken, times


def main() -> None:
    groups: list[Callable[[int], tuple[str, Call]]] = [copy, convert, cat, gather, product]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100, help="of each kind")
    options = parser.parse_args()
    random.seed(options.seed)
    print("kind\tcall\telements\ttaken\tPyTorch's GPU\tour GPU\tPyTorch's in all\tours in all")
    for draw in groups:
        gains = []
        for _ in range(options.count):
            elements = between(2**16, 2**26)
            name, call = draw(elements)
            is_taken, times = measure(call)
            print(draw.__name__, name, elements, is_taken, *(f"{t:.1f}" for t in times), sep="\t")
            gains += [times[2] / times[3]] if is_taken else []
            if torch.cuda.memory_reserved() > 2**34:
                torch.cuda.empty_cache()
        mean, slower = math.prod(gains) ** (1 / len(gains)), sum(gain < 0.95 for gain in gains)
        print(f"# {draw.__name__}: {len(gains)} taken, {mean:.2f} times as fast", end="; ")
        print(f"{slower} slower by 5%, the worst at {min(gains):.2f}")


if __name__ == "__main__":
    main()
