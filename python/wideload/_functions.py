"""The functions on arrays. Tensors that autograd or torch.compile follows go through operators."""

import sys
from collections.abc import Sequence
from typing import Any, TypeVar

from wideload import _operations, _shapes
from wideload._frameworks import framework_of, is_tensor

Array = TypeVar("Array")


def _needs_gradient(*arrays: Any) -> bool:
    tensors = [x for x in arrays if is_tensor(x)]
    if not tensors:
        return False
    torch = sys.modules["torch"]
    if any(torch.autograd.forward_ad.unpack_dual(x).tangent is not None for x in tensors):
        raise NotImplementedError("wideload has no forward-mode derivatives: use PyTorch's own function here")
    return torch.is_grad_enabled() and any(x.requires_grad for x in tensors)


def _backend(*arrays: Any) -> Any:
    if not all(is_tensor(x) for x in arrays):
        return _operations
    if sys.modules["torch"].compiler.is_compiling() or _needs_gradient(*arrays):
        from wideload import _torch_operators

        return _torch_operators
    return _operations


def copy(dst: Array, src: Array) -> None:
    """Writes `src` into `dst`, which has the same shape and type and any strides."""
    backend = _backend(dst, src)
    if backend is not _operations and _needs_gradient(dst, src):
        raise RuntimeError("copy writes in place and records no gradient: use contiguous, or torch.no_grad()")
    backend.copy(dst, src)


def contiguous(x: Array) -> Array:
    """`x` with its last dimension contiguous and no gaps: itself if it is so already, or else a copy."""
    backend = _backend(x)
    if backend is _operations:
        is_packed = framework_of({"x": x}).is_contiguous(x)
    else:
        is_packed = x.is_cuda and x.is_contiguous()  # type: ignore[attr-defined]
    return x if is_packed else backend.packed_copy(x)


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


def matmul(a: Array, b: Array, *, tf32: bool = False) -> Array:
    """`a @ b` in float16, bfloat16 or float32, summed in float32. `tf32` lets float32 use tensor cores."""
    result: Array = _backend(a, b).matmul(a, b, tf32)
    return result
