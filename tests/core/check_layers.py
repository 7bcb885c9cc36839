"""Usage: check_layers.py INCLUDE_DIR

Each folder of detail/ includes only those before it, and all inline PTX is in the first.
"""

import re
import sys
from pathlib import Path

LAYERS = ["arch", "chunk", "vec", "group", "layout", "launch", "move", "sgemm", "gemm"]


def faults(root: Path) -> list[str]:
    def layer_of(path: Path) -> int | None:
        return LAYERS.index(path.parent.name) if path.parent.parent == root / "detail" else None

    found = []
    for path in sorted(root.rglob("*.cuh")):
        text, own = path.read_text(), layer_of(path)
        if own != 0 and re.search(r"\basm\s*(volatile\s*)?\(", text):
            found.append(f"{path}: inline PTX belongs in detail/arch")
        for name in re.findall(r'#include "(.+)"', text):
            target = (path.parent / name).resolve()
            is_higher = own is not None and (
                (layer_of(target) or 0) > own or target.parent == root / "device"
            )
            if is_higher:
                found.append(f"{path}: {name} is in a higher layer")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]).resolve() / "wideload")) or 0)
