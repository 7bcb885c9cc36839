"""The operations as PyTorch operators, with their shapes and their gradients."""

from typing import Any

import torch
from torch import Tensor
from torch.library import custom_op
from torch.types import Number

from wideload import _operations, _shapes, _torch_own, _torch_state


@custom_op("wideload::copy", mutates_args=["dst"])
def _copy(dst: Tensor, src: Tensor) -> None:
    _operations.copy(dst, src)


def copy(dst: Tensor, src: Tensor) -> None:
    if _torch_state.needs_gradient(dst, src):
        raise RuntimeError("copy writes in place and records no gradient: use contiguous, or torch.no_grad()")
    _copy(dst, src)


@custom_op("wideload::packed_copy", mutates_args=())
def packed_copy(x: Tensor) -> Tensor:
    return _operations.packed_copy(x)


packed_copy.register_fake(lambda x: x.new_empty(x.shape))
packed_copy.register_autograd(lambda _, gradient: gradient)


def contiguous(x: Tensor) -> Tensor:
    return x if x.is_cuda and x.is_contiguous() else packed_copy(x)


@custom_op("wideload::cat", mutates_args=())
def cat(arrays: list[Tensor], axis: int) -> Tensor:
    return _operations.cat(arrays, axis)


def _remember_cat(ctx: Any, inputs: tuple[list[Tensor], int], output: Tensor) -> None:
    arrays, ctx.axis = inputs
    ctx.extents = [x.shape[ctx.axis] for x in arrays]


cat.register_fake(
    lambda arrays, axis: arrays[0].new_empty(_shapes.concatenated([x.shape for x in arrays], axis))
)
cat.register_autograd(
    lambda ctx, gradient: (list(gradient.split(ctx.extents, ctx.axis)), None), setup_context=_remember_cat
)


@custom_op("wideload::pad", mutates_args=())
def pad(x: Tensor, before: list[int], after: list[int], value: Number) -> Tensor:
    return _operations.pad(x, before, after, value)


def _remember_pad(ctx: Any, inputs: tuple[Tensor, list[int], list[int], Number], output: Tensor) -> None:
    x, before, _, _ = inputs
    ctx.inside = tuple(slice(ahead, ahead + extent) for ahead, extent in zip(before, x.shape, strict=True))


pad.register_fake(lambda x, before, after, value: x.new_empty(_shapes.padded(x.shape, before, after)))
pad.register_autograd(
    lambda ctx, gradient: (gradient[ctx.inside], None, None, None), setup_context=_remember_pad
)


@custom_op("wideload::take", mutates_args=())
def take(x: Tensor, indices: Tensor, axis: int) -> Tensor:
    return _operations.take(x, indices, axis)


def _remember_take(ctx: Any, inputs: tuple[Tensor, Tensor, int], output: Tensor) -> None:
    x, indices, axis = inputs
    ctx.shape, ctx.axis = x.shape, axis % x.ndim
    ctx.save_for_backward(indices)


def _take_gradient(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
    flat = ctx.saved_tensors[0].reshape(-1)
    rows = gradient.reshape(_shapes.taken(ctx.shape, flat.shape, ctx.axis))
    from_start = torch.where(flat < 0, flat + ctx.shape[ctx.axis], flat)
    return gradient.new_zeros(ctx.shape).index_add(ctx.axis, from_start, rows), None, None


take.register_fake(lambda x, indices, axis: x.new_empty(_shapes.taken(x.shape, indices.shape, axis)))
take.register_autograd(_take_gradient, setup_context=_remember_take)


@custom_op("wideload::matmul", mutates_args=())
def matmul(a: Tensor, b: Tensor, tf32: bool | None, bias: Tensor | None = None) -> Tensor:
    """With `tf32` None, PyTorch's own setting decides. A bias is for two matrices."""
    return _operations.matmul(a, b, tf32, bias)


def as_operand(x: Tensor) -> Tensor:
    """`x`, or a packed copy where its strides are not those of evenly spaced BLAS matrices."""
    by_rows = x.stride(-1) == 1 and x.stride(-2) >= x.shape[-1]
    by_columns = x.stride(-2) == 1 and x.stride(-1) >= x.shape[-2]
    return x if x.is_contiguous() or (x.dim() <= 3 and (by_rows or by_columns)) else packed_copy(x)


def _remember_matmul(
    ctx: Any, inputs: tuple[Tensor, Tensor, bool | None, Tensor | None], output: Tensor
) -> None:
    a, b, ctx.tf32, _ = inputs
    ctx.save_for_backward(a, b)


def _matmul_gradients(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    a, b = ctx.saved_tensors
    # The backward pass alone may be transformed, as in a batch of vector-Jacobian products.
    multiply = _torch_own.matmul if _torch_state.is_transformed() else matmul
    if multiply is matmul:
        gradient = as_operand(gradient)

    # A gradient is laid out as its operand is, so that accumulating it needs no transpose.
    def product_like(operand: Tensor, x: Tensor, y: Tensor) -> Tensor:
        result = multiply(y.mT, x.mT, ctx.tf32).mT if operand.stride(-1) != 1 else multiply(x, y, ctx.tf32)
        return result.sum_to_size(operand.shape)

    return (
        product_like(a, gradient, b.mT) if ctx.needs_input_grad[0] else None,
        product_like(b, a.mT, gradient) if ctx.needs_input_grad[1] else None,
        None,
        gradient.sum(0) if any(ctx.needs_input_grad[3:]) else None,
    )[: len(ctx.needs_input_grad)]


matmul.register_fake(lambda a, b, tf32, bias=None: a.new_empty(_shapes.multiplied(a.shape, b.shape)))
matmul.register_autograd(_matmul_gradients, setup_context=_remember_matmul)
