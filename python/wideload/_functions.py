"""The functions on arrays. Each chooses who does the work: the kernels, an operator around them that autograd
and torch.compile can follow, or PyTorch itself."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from wideload import _operations, _shapes
from wideload._frameworks import is_tensor

Array = TypeVar("Array")


@cache
def _shortcut_finder() -> Callable[[], Any]:
    from wideload import _torch_extension, _torch_state

    extension, _ = _torch_extension.load()
    return lambda: extension if _torch_state.is_plain_call() else None


def _shortcut(x: object) -> Any:
    """C++ for the whole of a usual call on tensors, or None. Its functions return None for other calls."""
    if not is_tensor(x) or sys.modules["torch"].compiler.is_compiling():
        return None
    return _shortcut_finder()()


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


def _run(name: str, arrays: Sequence[Any], *arguments: Any) -> Any:
    if (shortcut := _shortcut(arrays[0])) and (result := getattr(shortcut, name)(*arguments)) is not None:
        return result
    return getattr(_backend(*arrays), name)(*arguments)


def copy(dst: Array, src: Array) -> None:
    """Writes `src` into `dst`, which has the same shape, and any strides and element type."""
    if (shortcut := _shortcut(dst)) and shortcut.copy(dst, src) is not None:
        sys.modules["torch"].autograd.graph.increment_version(dst)
    else:
        _backend(dst, src).copy(dst, src)


def contiguous(x: Array) -> Array:
    """`x` with its last dimension contiguous and no gaps: itself if it is so already, or else a copy."""
    result: Array = _run("contiguous", [x], x)
    return result


def cat(arrays: Sequence[Array], axis: int = 0) -> Array:
    """The arrays joined along `axis`."""
    if len(arrays) == 0:
        raise ValueError("arrays is empty: there is nothing to join")
    result: Array = _run("cat", arrays, list(arrays), axis)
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
    result: Array = _run("take", [x, indices], x, indices, axis)
    return result


def matmul(a: Array, b: Array, *, tf32: bool | None = None) -> Array:
    """`a @ b` in float16, bfloat16 or float32, summed in float32.

    `tf32` lets float32 use tensor cores. If it is None, tensors follow PyTorch's setting.
    """
    if is_tensor(a) and is_tensor(b) and sys.modules["torch"].is_autocast_enabled("cuda"):
        a, b = _lowered(a), _lowered(b)
    result: Array = _run("matmul", [a, b], a, b, tf32)
    return result


def _lowered(x: Any) -> Any:
    import wideload._torch_state as state

    dtype = state.autocast_type(x)
    return x if dtype == x.dtype else x.to(dtype)
