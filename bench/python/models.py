"""Unchanged models with and without wideload.torch.enable(). Needs transformers, timm and torchvision.

Each has a process, so that they compile side by side; then they are timed one at a time. `Open` is the
share of the GPU's time that went to the calls which Wideload takes.
"""

import argparse
import multiprocessing
import statistics
import time
import traceback
from typing import Any

import torch
from model_steps import MODELS
from timing import Call

import wideload.torch

SETTINGS = (wideload.torch.disable, wideload.torch.enable)


def milliseconds(step: Call, seconds: float) -> tuple[float, float]:
    """Without Wideload and with it. The second comes from the median ratio of neighbouring steps."""
    times: dict[Any, list[float]] = {setting: [] for setting in SETTINGS}
    end, order = time.perf_counter() + seconds, list(SETTINGS)
    while time.perf_counter() < end:
        order.reverse()
        for setting in order:
            with setting():
                step()  # The change of setting has left the host's caches cold.
                torch.cuda.synchronize()
                start = time.perf_counter()
                step()
                torch.cuda.synchronize()
                times[setting].append(time.perf_counter() - start)
    without, with_ours = times.values()
    ratio = statistics.median(b / a for a, b in zip(without, with_ours, strict=True))
    return statistics.median(without) * 1e3, statistics.median(without) * ratio * 1e3


def time_in_others_kernels(step: Call) -> float:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        step()
        torch.cuda.synchronize()
    return float(sum(e.device_time_total for e in profile.key_averages() if "wl::" not in e.key))


def check_and_describe(step: Call) -> str:
    expected, total = step().float(), time_in_others_kernels(step)
    with wideload.torch.enable():
        wideload.torch.report(reset=True)
        error = ((step().float() - expected).norm() / expected.norm()).item()
        taken = " ".join(
            f"{name}:{calls.taken}" for name, calls in wideload.torch.report().items() if calls.taken
        )
        left = time_in_others_kernels(step)
    assert error < 0.05, error
    return f"{max(1 - left / total, 0):.2f}\t{error:.1g}\t{taken}"


def run(name: str, options: argparse.Namespace, all_ready: Any, turn: Any) -> None:
    steps = {}
    try:
        torch.manual_seed(1)
        with torch.device("cuda"):
            make = MODELS[name]()
        for mode in options.modes:
            step = make(torch.compile if mode == "compiled" else lambda model: model)
            with wideload.torch.enable():
                step(), step()
            steps[mode] = step
            torch.cuda.empty_cache()
    except Exception:
        traceback.print_exc()
    all_ready.wait()
    with turn:
        for mode, step in steps.items():
            details = check_and_describe(step)
            without, with_ours = milliseconds(step, options.seconds)
            print(
                name,
                mode,
                f"{without:.2f}\t{with_ours:.2f}\t{without / with_ours:.3f}",
                details,
                sep="\t",
                flush=True,
            )
        torch.cuda.empty_cache()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(MODELS), default=list(MODELS))
    parser.add_argument("--modes", nargs="+", choices=["eager", "compiled"], default=["eager", "compiled"])
    parser.add_argument("--seconds", type=float, default=1.5, help="to time each for")
    options = parser.parse_args()
    print(f"# {torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print("model\tmode\tms without\tms with\tspeed-up\topen\trelative difference\tcalls taken", flush=True)
    context = multiprocessing.get_context("spawn")
    shared = context.Barrier(len(options.only)), context.Lock()
    processes = [context.Process(target=run, args=(name, options, *shared)) for name in options.only]
    for process in processes:
        process.start()
    for process in processes:
        process.join()


if __name__ == "__main__":
    main()
