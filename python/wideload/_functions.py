"""The functions on arrays. Each chooses who does the work: the kernels, an operator around them that autograd
and torch.compile can follow, or PyTorch itself."""

import sys
from collections.abc import Sequence
from typing import Any, TypeVar

from wideload import _operations, _shapes
from wideload._frameworks import is_tensor

Array = TypeVar("Array")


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
    _backend(dst, src).copy(dst, src)


def contiguous(x: Array) -> Array:
    """`x` with its last dimension contiguous and no gaps: itself if it is so already, or else a copy."""
    result: Array = _backend(x).contiguous(x)
    return result


def cat(arrays: Sequence[Array], axis: int = 0) -> Array:
    """The arrays joined along `axis`."""
    if len(arrays) == 0:
        raise ValueError("arrays is empty: there is nothing to join")
    result: Array = _backend(*arrays).cat(list(arrays), axis)
    return result


def pad(x: Array, widths: Sequence[tuple[int, int]], value: float = 0) -> Array:
    """`x` surrounded by `value`. As in numpy.pad, `widths` holds (before, after) for each dimension."""
    before, after = _shapes.split_widths(widths, getattr(x, "ndim", len(widths)))
    result: Array = _backend(x).pad(x, before, after, value)
    return result


def take(x: Array, indices: Any, axis: int = 0) -> Array:
    """As numpy.take: the slices of `x` along `axis` that `indices` name. Negative ones count from the end."""
    if str(getattr(indices, "dtype", "")).removeprefix("torch.") not in ("int32", "int64"):
        found = getattr(indices, "dtype", type(indices).__name__)
        raise TypeError(f"indices is of type {found}: give an array of int32 or int64 on the GPU")
    result: Array = _backend(x, indices).take(x, indices, axis)
    return result


def matmul(a: Array, b: Array, *, tf32: bool | None = None) -> Array:
    """`a @ b` in float16, bfloat16 or float32, summed in float32.

    `tf32` lets float32 use tensor cores. If it is None, tensors follow PyTorch's setting.
    """
    backend = _backend(a, b)
    if is_tensor(a) and is_tensor(b):
        a, b = _lowered(a), _lowered(b)
    result: Array = backend.matmul(a, b, tf32)
    return result


def _lowered(x: Any) -> Any:
    import wideload._torch_state as state

    dtype = state.autocast_type(x)
    return x if dtype == x.dtype else x.to(dtype)
