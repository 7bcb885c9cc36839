"""The operations through PyTorch's own, for tensors and calls that are not plain."""

from collections.abc import Sequence

import torch
from torch import Tensor

from wideload import _shapes
from wideload._frameworks import Torch


def copy(dst: Tensor, src: Tensor) -> None:
    _shapes.require_equal(dst.shape, src.shape)
    dst.copy_(src)


def contiguous(x: Tensor) -> Tensor:
    return x.contiguous()


def cat(arrays: list[Tensor], axis: int) -> Tensor:
    return torch.cat(arrays, axis)


def pad(x: Tensor, before: Sequence[int], after: Sequence[int], value: float) -> Tensor:
    last_first = [width for pair in zip(reversed(before), reversed(after), strict=True) for width in pair]
    return torch.nn.functional.pad(x, last_first, value=value)


def take(x: Tensor, indices: Tensor, axis: int) -> Tensor:
    shape = _shapes.taken(x.shape, indices.shape, axis)
    return x[(slice(None),) * (axis % x.ndim) + (indices.reshape(-1),)].reshape(shape)


def matmul(a: Tensor, b: Tensor, tf32: bool | None) -> Tensor:
    # No argument of PyTorch's product overrides its setting, but float64 is exempt from it.
    if tf32 is False and a.dtype == b.dtype == torch.float32 and Torch().allows_tf32():
        return (a.double() @ b.double()).float()
    return a @ b
