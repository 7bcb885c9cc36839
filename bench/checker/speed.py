#!/usr/bin/env python3
"""Times the analysis (best of five) against ptxas, in processor seconds. Exits 1 if it misses a target.

Without PTX files it generates kernels of several shapes, each at two sizes.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

MOST_OF_PTXAS = 0.1
GROWTH = 10
MOST_SLOWDOWN = 1.5  # For each byte: linear, with room for the caches that the larger input overflows.

SIGNATURE = "(const float* a, float* b, int n, int pitch)"
PROLOGUE = "__shared__ float tile[1056]; int t = threadIdx.x, i = blockIdx.x * blockDim.x + t; float sum = 0;"


def step(number: int) -> str:
    return f"""
      {{ float4 v = *(const float4*)(a + (i + {number}) * pitch);
         tile[(t * 33 + {number}) % 1056] = v.x * v.y + v.z * v.w + sum; __syncthreads();
         sum += tile[t ^ {number % 32}]; }}"""


def kernel(name: str, body: str) -> str:
    return f"__global__ void {name}{SIGNATURE} {{ {PROLOGUE} {body} b[i] = sum; }}\n"


def many_kernels(size: int) -> str:
    return "".join(kernel(f"k{k}", "".join(step(k + s) for s in range(5))) for k in range(size // 5))


def straight_line(size: int) -> str:
    return kernel("k", "".join(map(step, range(size))))


def branches(size: int) -> str:
    return kernel("k", "".join(f"if (i + {s} < n * {s + 1}) {step(s)}" for s in range(size)))


def loops(size: int) -> str:
    loop = "\n#pragma unroll 1\nfor (int k = 0; k < n; ++k, i += 32)"
    return kernel("k", "".join(loop + step(s) for s in range(size)))


def compaction(size: int) -> str:
    store = "{ *(float4*)(b + at + 4 * t) = make_float4(0, 1, 2, 3); at += pitch; }"
    return kernel("k", "int at = 0;" + "".join(f"if (a[{s * 1024} + t] > 0) {store}" for s in range(size)))


def switch_in_a_loop(size: int) -> str:
    way = "case {0}: *(float4*)(b + at + 4 * {0}) = make_float4(sum, {0}, 0, 0); at += pitch * {0}; break;\n"
    ways = "".join(map(way.format, range(1, size + 1)))
    loop = f"\n#pragma unroll 1\nfor (int k = 0; k < n; ++k) switch (((const int*)a)[k]) {{ {ways} }}"
    return kernel("k", "int at = 4 * t;" + loop)


# Each with the size of its smaller form.
SHAPES: dict[Callable[[int], str], int] = {
    many_kernels: 100,
    straight_line: 100,
    branches: 100,
    loops: 100,
    compaction: 100,
    switch_in_a_loop: 200,
}


def processor_seconds(*command: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(build: Path, ptx: Path, scratch: Path) -> tuple[float, float]:
    """The seconds of the analysis and of ptxas."""
    target = next(line.split()[1] for line in ptx.read_text().splitlines() if line.startswith(".target"))
    ptxas = (build / "nvcc").resolve().with_name("ptxas")
    theirs = processor_seconds(ptxas, f"-arch={target}", ptx, "-o", scratch / "out.cubin")
    ours = min(map(float, subprocess.check_output([build / "analysis_time", ptx]).split()))
    print(f"{ptx.stem:<40}{ours:>10.4f}{theirs:>10.3f}{ours / theirs:>8.3f}", flush=True)
    return ours, theirs


def generate(build: Path, shape: Callable[[int], str], size: int, scratch: Path) -> Path:
    source = scratch / f"{shape.__name__}_{size}.cu"
    source.write_text(shape(size))
    ptx = source.with_suffix(".ptx")
    subprocess.run(
        [(build / "nvcc").resolve(), "-w", "-ptx", "-lineinfo", "-arch=sm_90", source, "-o", ptx], check=True
    )
    return ptx


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build directory with the target analysis_time built")
    parser.add_argument("ptx", type=Path, nargs="*")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    print(f"{'input':<40}{'analysis':>10}{'ptxas':>10}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        if arguments.ptx:
            times = [measure(build, ptx, scratch) for ptx in arguments.ptx]
            ours, theirs = map(sum, zip(*times, strict=True))
            print(f"{'all':<40}{ours:>10.4f}{theirs:>10.3f}{ours / theirs:>8.3f}")
            return int(ours > MOST_OF_PTXAS * theirs)
        met = True
        for shape, least in SHAPES.items():
            files = [generate(build, shape, size, scratch) for size in (least, least * GROWTH)]
            small, large = (measure(build, ptx, scratch) for ptx in files)
            larger = files[1].stat().st_size / files[0].stat().st_size
            growth = large[0] / small[0]
            print(f"  {larger:.1f} times the PTX takes {growth:.1f} times as long")
            met &= growth <= MOST_SLOWDOWN * larger
            met &= all(ours <= MOST_OF_PTXAS * theirs for ours, theirs in (small, large))
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
