"""The functions on arrays. Each chooses who does the work: the kernels, an operator around them that autograd
and torch.compile can follow, or PyTorch itself."""

import sys
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from wideload import _operations, _shapes
from wideload._frameworks import is_tensor

Array = TypeVar("Array")


@cache
def _torch_shortcut() -> Any:
    from wideload import _torch_extension

    return _torch_extension.load()[0]


def _shortcut() -> Any:
    """C++ for the whole of a usual call on tensors, or None. Its functions return None for other calls."""
    torch = sys.modules.get("torch")
    return None if torch is None or torch.compiler.is_compiling() else _torch_shortcut()


def _backend(*arrays: Any) -> Any:
    if not all(is_tensor(x) for x in arrays):
        return _operations
    import wideload._torch_state as state

    if not state.are_plain(*arrays):
        import wideload._torch_own as own

        return own
    if sys.modules["torch"].compiler.is_compiling() or state.needs_gradient(*arrays):
        import wideload._torch_operators as operators

        return operators
    return _operations


def copy(dst: Array, src: Array) -> None:
    """Writes `src` into `dst`, which has the same shape, and any strides and element type."""
    if (shortcut := _shortcut()) and shortcut.copy(dst, src) is not None:
        sys.modules["torch"].autograd.graph.increment_version(dst)
    else:
        _backend(dst, src).copy(dst, src)


def contiguous(x: Array) -> Array:
    """`x` with its last dimension contiguous and no gaps: itself if it is so already, or else a copy."""
    result: Array | None = (shortcut := _shortcut()) and shortcut.contiguous(x)
    return _backend(x).contiguous(x) if result is None else result


def cat(arrays: Sequence[Array], axis: int = 0) -> Array:
    """The arrays joined along `axis`."""
    if len(arrays) == 0:
        raise ValueError("arrays is empty: there is nothing to join")
    result: Array | None = (shortcut := _shortcut()) and shortcut.cat(list(arrays), axis)
    return _backend(*arrays).cat(list(arrays), axis) if result is None else result


def pad(x: Array, widths: Sequence[tuple[int, int]], value: float = 0) -> Array:
    """`x` surrounded by `value`. As in numpy.pad, `widths` holds (before, after) for each dimension."""
    before, after = _shapes.split_widths(widths, getattr(x, "ndim", len(widths)))
    result: Array = _backend(x).pad(x, before, after, value)
    return result


def take(x: Array, indices: Any, axis: int = 0) -> Array:
    """As numpy.take: the slices of `x` along `axis` that `indices` name. Negative ones count from the end."""
    result: Array | None = (shortcut := _shortcut()) and shortcut.take(x, indices, axis)
    return _take(x, indices, axis) if result is None else result


def _take(x: Any, indices: Any, axis: int) -> Any:
    if str(getattr(indices, "dtype", "")).removeprefix("torch.") not in ("int32", "int64"):
        found = getattr(indices, "dtype", type(indices).__name__)
        raise TypeError(f"indices is of type {found}: give an array of int32 or int64 on the GPU")
    return _backend(x, indices).take(x, indices, axis)


def matmul(a: Array, b: Array, *, tf32: bool | None = None) -> Array:
    """`a @ b` in float16, bfloat16 or float32, summed in float32.

    `tf32` lets float32 use tensor cores. If it is None, tensors follow PyTorch's setting.
    """
    result: Array | None = (shortcut := _shortcut()) and shortcut.matmul(a, b, tf32)
    return _matmul(a, b, tf32) if result is None else result


def _matmul(a: Any, b: Any, tf32: bool | None) -> Any:
    backend = _backend(a, b)
    if is_tensor(a) and is_tensor(b):
        a, b = _lowered(a), _lowered(b)
    return backend.matmul(a, b, tf32)


def _lowered(x: Any) -> Any:
    import wideload._torch_state as state

    dtype = state.autocast_type(x)
    return x if dtype == x.dtype else x.to(dtype)
