#!/usr/bin/env python3
"""Times `wideload check` on shipped libraries against ptxas. Exits 1 if it misses a target.

Each library is checked twice: as the file, and as all the PTX in it, whatever the architecture. ptxas is
timed on a seeded sample of those modules, and its time is scaled by their size.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

MOST_OF_PTXAS = 0.1
MOST_MEMORY = 2 << 30
SAMPLE_SHARE = 0.1


@dataclass
class Usage:
    output: str
    status: int
    wall: float
    processor: float
    memory: int


def measure(*command: str | Path) -> Usage:
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
    wall, processor = time.monotonic() - start, used.ru_utime + used.ru_stime
    return Usage(output, os.waitstatus_to_exitcode(status), wall, processor, used.ru_maxrss << 10)


def size_of(modules: list[Path]) -> int:
    return sum(module.stat().st_size for module in modules)


def estimate_ptxas(ptxas: Path, modules: list[Path]) -> float:
    sample: list[Path] = []
    for module in random.Random(0).sample(modules, len(modules)):
        if size_of(sample) < SAMPLE_SHARE * size_of(modules):
            sample.append(module)
    runs = [measure(ptxas, "-arch=" + module.suffixes[-2][1:], module, "-o", os.devnull) for module in sample]
    if any(run.status != 0 for run in runs):
        sys.exit("ptxas failed on the sample")
    seconds = sum(run.processor for run in runs)
    estimate = seconds * size_of(modules) / size_of(sample)
    print(
        f"  ptxas: {seconds:.1f} s for {len(sample)} of {len(modules)} modules, "
        f"{size_of(sample) / 1e6:.1f} of {size_of(modules) / 1e6:.1f} MB; so {estimate:.0f} s for all"
    )
    return estimate


def check(wideload: Path, label: str, path: Path, ptxas_seconds: float) -> bool:
    run = measure(wideload, "check", "--format=json", path)
    summary = json.loads(run.output)["summary"]
    counts = ", ".join(
        f"{summary[key]} {key}" for key in ("kernels", "accesses", "errors", "warnings", "notes")
    )
    share = run.processor / ptxas_seconds
    print(f"  {label}: {run.wall:.1f} s, {run.processor:.1f} s of processor ({share:.1%} of ptxas), ", end="")
    print(f"{run.memory >> 20} MiB; {counts}", *summary["failures"], sep="\n    ", flush=True)
    # A library may ship some kernels as SASS alone.
    is_read = all("holds no PTX" in failure for failure in summary["failures"])
    return is_read and summary["errors"] == 0 and share <= MOST_OF_PTXAS and run.memory < MOST_MEMORY


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("libraries", type=Path, nargs="+")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    passed = True
    for library in arguments.libraries:
        print(library.name)
        with tempfile.TemporaryDirectory() as scratch:
            extract = [build / "cuobjdump", "-xptx", "all", library.resolve()]
            subprocess.run(extract, cwd=scratch, stdout=subprocess.DEVNULL, check=True)
            ptxas = (build / "nvcc").resolve().with_name("ptxas")
            seconds = estimate_ptxas(ptxas, sorted(Path(scratch).iterdir()))
            passed &= check(build / "wideload", "all its PTX", Path(scratch), seconds)
            passed &= check(build / "wideload", "the file", library, seconds)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
