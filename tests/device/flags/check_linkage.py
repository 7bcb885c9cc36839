"""Usage: check_linkage.py OBJECT

Follows the references in an object that was compiled without optimisation, one function to a section.
No function that the linker may merge with another unit's is to reach a launch or a kernel.
"""

import re
import subprocess
import sys
from collections import defaultdict


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def main():
    # nvcc leaves the members of an unnamed namespace weak, but gives it another name in each unit.
    merged = set(re.findall(r" [WVu] (?!\S*_GLOBAL__N__)(\S+)", output("nm", sys.argv[1])))
    users = defaultdict(set)
    for line in output("objdump", "--reloc", sys.argv[1]).splitlines():
        if section := re.match(r"RELOCATION RECORDS FOR \[(?:\.text\.)?(.*)\]", line):
            user = section[1]
        elif target := re.search(r" R_\w+ +(?:\.text\.)?([\w.$]+)", line):
            users[target[1]].add(user)
    pending = [name for name in users if re.fullmatch(r"_*cudaLaunchKernel\w*|cudaFuncSetAttribute", name)]
    reached = set()
    while pending:
        found = users[pending.pop()] - reached
        reached |= found
        pending += found
    for name in sorted(reached & merged):
        print("shared between units:", output("c++filt", name), end="")
    print(f"{len(reached)} functions lead to a launch")
    return 1 if reached & merged or len(reached) < 20 else 0


if __name__ == "__main__":
    sys.exit(main())
