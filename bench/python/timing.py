"""Ways to time work on the GPU."""

import gc
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch

Call = Callable[[], Any]


def seconds(contenders: dict[str, Call], calls: int = 3) -> dict[str, float]:
    """The median of 7 batches of calls. The contenders take turns, so that a drifting clock favours none."""
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(7):
        for name, call in contenders.items():
            call()
            start.record()
            for _ in range(calls):
                call()
            stop.record()
            stop.synchronize()
            samples[name].append(start.elapsed_time(stop) / 1e3 / calls)
    return {name: statistics.median(times) for name, times in samples.items()}


def device_seconds(contenders: dict[str, Call]) -> dict[str, float]:
    """The same without the host's share: each is replayed from a graph."""
    calls = 4
    graphs = {name: torch.cuda.CUDAGraph() for name in contenders}
    torch.cuda.synchronize()
    gc.disable()  # A collection may unload one of XLA's modules, and that breaks a capture.
    with torch.cuda.stream(torch.cuda.Stream()):
        for name, call in contenders.items():
            call()
            torch.cuda.synchronize()
            graphs[name].capture_begin()
            for _ in range(calls):
                call()
            graphs[name].capture_end()
    gc.enable()
    replays = seconds({name: graph.replay for name, graph in graphs.items()}, calls=1)
    return {name: replay / calls for name, replay in replays.items()}


def queued_seconds(call: Call) -> float:
    """For XLA, whose stream is its own: what each call adds to a queue. Under 60 µs, the host sets that."""

    def drain(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls - 1):
            call()
        call().block_until_ready()
        return time.perf_counter() - start

    few, many = 3, 23
    return (min(drain(many) for _ in range(3)) - min(drain(few) for _ in range(3))) / (many - few)
