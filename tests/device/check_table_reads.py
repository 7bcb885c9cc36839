"""Usage: check_table_reads.py CUOBJDUMP PROGRAM

A batch keeps its tables in the parameters. Its speed depends on the cache that ptxas reads them through.
"""

import re
import subprocess
import sys


def main():
    listing = subprocess.run(
        [sys.argv[1], "-sass", sys.argv[2]], capture_output=True, text=True, check=True
    ).stdout
    kernels = dict(part.split("\n", 1) for part in listing.split("Function : ")[1:])
    batches = [name for name in kernels if re.search("plain_batch|staged_batch", name)]
    strips = [name for name in kernels if re.search("strip_chunk_move|strip_columns", name)]
    assert batches and strips, "the program has no such kernels"
    faults = [
        f"uses the uniform cache: {name}" for name in batches if re.search(r"c\[0x0\]\[UR", kernels[name])
    ]
    faults += [f"does not use L1: {name}" for name in strips if " LD.E" not in kernels[name]]
    print(*faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
