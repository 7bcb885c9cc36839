"""Sends PyTorch's own copies, concatenations, gathers and products through the library."""

import warnings
from functools import cache
from types import TracebackType
from typing import Any, NamedTuple

import torch

from wideload import _torch_extension


class Calls(NamedTuple):
    taken: int
    passed_on: int


class Takeover:
    """True if Wideload is enabled. Leaving it as a context manager brings back the setting before it."""

    def __init__(self, extension: Any = None, previous: Any = None) -> None:
        self._extension, self._previous = extension, previous

    def __bool__(self) -> bool:
        return self._extension is not None and self._extension.current_takeover().name != "NONE"

    def __enter__(self) -> "Takeover":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._extension is not None:
            _set(self._previous.name)


@cache
def _spend_the_warning() -> None:
    """PyTorch warns of the first kernel that is ever replaced. From C++, that would go straight to stderr."""
    library = torch.library.Library("wideload_warning", "FRAGMENT")
    library.define("replaced() -> ()")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for _ in range(2):
            library.impl("replaced", torch.library.fallthrough_kernel, "CPU", allow_override=True)
    library._destroy()


def _set(name: str) -> Takeover:
    extension, _ = _torch_extension.load()
    if extension is None:
        return Takeover()
    previous = extension.current_takeover()
    if name != "NONE":
        _spend_the_warning()
    extension.set_takeover(extension.Takeover[name])
    return Takeover(extension, previous)


def enable(*, everything: bool = False) -> Takeover:
    """From now on and in every thread, Wideload runs those of PyTorch's operations that it makes faster.

    With `everything` it runs all that it can, however small, which is for tests.
    """
    if reason := _torch_extension.load()[1]:
        warnings.warn(f"wideload.torch.enable() changes nothing: {reason}", RuntimeWarning, stacklevel=2)
    return _set("WHEREVER_POSSIBLE" if everything else "WHERE_FASTER")


def disable() -> Takeover:
    """Gives every operation back to PyTorch."""
    return _set("NONE")


def report(*, reset: bool = False) -> dict[str, Calls]:
    """For each operator that was called while Wideload was enabled, how often it took the call."""
    extension, _ = _torch_extension.load()
    totals: dict[str, Calls] = {}
    for name, taken, passed_on in extension.call_counts(reset) if extension else ():
        before = totals.get(name, Calls(0, 0))
        totals[name] = Calls(before.taken + taken, before.passed_on + passed_on)
    return {name: calls for name, calls in totals.items() if any(calls)}
