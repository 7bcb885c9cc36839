"""What a Python call costs the host, and a training step with wideload.torch.Linear, beside PyTorch's own.

Prints a table of group, case, contender, value and unit.
"""

import argparse
import statistics
from collections.abc import Iterator
from functools import partial

import torch
from gpt2 import Gpt2
from timing import seconds

import wideload
import wideload.torch

Row = tuple[str, str, float, str]


def overheads() -> Iterator[Row]:
    x, y = torch.randn(2, 64, 64, dtype=torch.bfloat16, device="cuda")
    odd, rows = torch.randn(255, 255, dtype=torch.bfloat16, device="cuda"), torch.arange(64, device="cuda")
    for name, theirs, ours in [
        ("copy", partial(y.copy_, x.T), partial(wideload.copy, y, x.T)),
        ("contiguous", x.T.contiguous, partial(wideload.contiguous, x.T)),
        ("cat", partial(torch.cat, [x, y], 1), partial(wideload.cat, [x, y], 1)),
        ("take", partial(x.index_select, 0, rows), partial(wideload.take, x, rows)),
        ("matmul", partial(torch.mm, x, y), partial(wideload.matmul, x, y)),
        ("odd matmul", partial(torch.mm, odd, odd), partial(wideload.matmul, odd, odd)),
    ]:
        for contender, value in seconds({"PyTorch": theirs, "Wideload": ours}, 300).items():
            yield name, contender, value * 1e6, "µs a call"


def passing_on() -> Iterator[Row]:
    """What wideload.torch.enable() adds to a call that it leaves to PyTorch."""
    x, y = torch.randn(2, 128, 128, dtype=torch.bfloat16, device="cuda")
    rows = torch.arange(128, device="cuda")
    for name, call in {
        "copy_": partial(y.copy_, x.T),
        "cat": partial(torch.cat, [x, y], 1),
        "index_select": partial(x.index_select, 0, rows),
        "index": partial(x.__getitem__, rows),
        "mm": partial(torch.mm, x, y),
        "addmm": partial(torch.addmm, x[0], x, y),
        "bmm": partial(torch.bmm, x[None], y[None]),
    }.items():
        added = []
        for _ in range(15):
            without = seconds({name: call}, 50)[name]
            with wideload.torch.enable():
                added.append(seconds({name: call}, 50)[name] - without)
        yield name, "Wideload", statistics.median(added) * 1e6, "µs more"


def training() -> Iterator[Row]:
    torch.manual_seed(1)
    tokens = torch.randint(50257, (8, 1025), device="cuda")
    models = {
        "PyTorch": Gpt2(50257, torch.nn.Linear),
        "vocabulary of 50304": Gpt2(50304, torch.nn.Linear),
        "Wideload": Gpt2(50257, wideload.torch.Linear),
    }
    models["Wideload"].load_state_dict(models["PyTorch"].state_dict())
    for _ in range(10):
        stock, ours = (models[name].step(tokens).item() for name in ("PyTorch", "Wideload"))
        assert abs(stock - ours) < 2e-3 * stock, (stock, ours)
    yield "loss at step 10", "PyTorch", stock, "nats"
    yield "loss at step 10", "Wideload", ours, "nats"
    for contender, value in seconds({name: partial(m.step, tokens) for name, m in models.items()}).items():
        yield "GPT-2 small", contender, value * 1e3, "ms a step"


def main() -> None:
    groups = {"overhead": overheads, "passing-on": passing_on, "training": training}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=list(groups))
    chosen = parser.parse_args().only or groups
    print(f"# {torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    for group in chosen:
        for case, contender, value, unit in groups[group]():
            print(group, case, contender, f"{value:.5g}", unit, sep="\t", flush=True)


if __name__ == "__main__":
    main()
