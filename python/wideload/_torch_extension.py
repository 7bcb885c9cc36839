"""The part of the extension that works inside PyTorch, where this PyTorch allows it."""

from functools import cache
from typing import Any

import torch
from torch.utils._python_dispatch import _disable_current_modes

from wideload import _operations, _torch_state

# core/torch/private_abi.h rests on more than PyTorch promises. To add a version, see docs/contributing.md.
_OLDEST, _NEWEST = (2, 10), (2, 16)


def open_for(extension: Any) -> Any:
    # The first call may come from under any mode or transform.
    with torch._C.DisableTorchFunction(), torch._C._DisableFuncTorch(), _disable_current_modes():
        sample = torch.nn.Parameter(torch.empty(1, device="cpu"))
        extension.open(torch._C.__file__, sample, _torch_state.keys_of(sample), _torch_state.PLAIN_KEYS)
    return extension


def _why_not() -> str | None:
    if not _OLDEST <= tuple(map(int, torch.__version__.split(".")[:2])) <= _NEWEST:
        return "it knows PyTorch {}.{} to {}.{}, and this is {}".format(*_OLDEST, *_NEWEST, torch.__version__)
    if torch.version.cuda is None:
        return "this PyTorch was built without CUDA"
    return None if torch.cuda.is_available() else "PyTorch finds no GPU"


@cache
def load() -> tuple[Any, str | None]:
    """The extension, or None and the reason."""
    if reason := _why_not():
        return None, reason
    try:
        core = _operations.extension()
        if not core.use_cublas(torch._C.__file__):  # Products borrow PyTorch's handles.
            return None, "it already uses another cuBLAS than PyTorch's"
        return open_for(core.torch), None
    except (ImportError, RuntimeError) as error:
        return None, str(error)
