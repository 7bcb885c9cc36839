#!/usr/bin/env python3
"""Usage: host_time.py BUILD_DIR INPUT... [-- FLAG...]

Checks the inputs without their host code, with it, and again from the cache, and prints each run's processor
time with the compilers'. Exits 1 if the host adds over a half, or a second run takes over a tenth.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path


def processor_seconds(command: list[str | Path], cache: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        command, env={**os.environ, "WIDELOAD_CACHE": cache}, capture_output=True, check=False
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr.decode())
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(build: str, *arguments: str) -> int:
    check = [Path(build) / "wideload", "check", "-j1"]
    alone = processor_seconds([*check, "--no-host", *arguments], cache="")
    with tempfile.TemporaryDirectory() as cache:
        first = processor_seconds([*check, *arguments], cache)
        second = processor_seconds([*check, *arguments], cache)
    added, again = first / alone - 1, second / first
    print(f"kernels alone {alone:.1f} s; with the host {first:.1f} s ({added:+.0%})")
    print(f"again {second:.2f} s ({again:.1%})")
    return 0 if added <= 0.5 and again <= 0.1 else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
