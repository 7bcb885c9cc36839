"""The work on the GPU. It knows nothing of gradients."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from wideload import _shapes
from wideload._frameworks import framework_of
from wideload._layout import Layout


@cache
def extension() -> ModuleType:
    """Loaded at the first use, since the checker does not need it."""
    if find_spec("wideload._core") is None:
        raise ImportError(
            "this wideload holds only the checker: install it again without WIDELOAD_KERNELS=OFF"
        )
    return import_module("wideload._core")


@cache
def _extension_with_cublas() -> ModuleType:
    from cuda.pathfinder import load_nvidia_dynamic_lib

    extension().use_cublas(load_nvidia_dynamic_lib("cublas").abs_path)
    return extension()


def copy(dst: Any, src: Any) -> None:
    framework = framework_of({"dst": dst, "src": src}, one_type=False)
    _shapes.require_equal(dst.shape, src.shape)
    to, source, queue = framework.layout(dst), framework.layout(src), framework.queue(dst)
    if dst.dtype == src.dtype:
        extension().copy(to, source, queue)
    elif not extension().convert(to, framework.type_name(dst), source, framework.type_name(src), queue):
        framework.convert(dst, src)
    framework.note_write(dst)


def packed_copy(x: Any) -> Any:
    framework = framework_of({"x": x})
    out = framework.empty(x, x.shape)
    extension().copy(framework.layout(out), framework.layout(x), framework.queue(x))
    return out


def contiguous(x: Any) -> Any:
    return x if framework_of({"x": x}).is_contiguous(x) else packed_copy(x)


def cat(arrays: Sequence[Any], axis: int) -> Any:
    framework = framework_of({f"arrays[{i}]": x for i, x in enumerate(arrays)})
    pieces = [framework.layout(x) for x in arrays]
    out = framework.empty(arrays[0], _shapes.concatenated([piece.shape for piece in pieces], axis))
    axis %= out.ndim
    whole, start, pairs = framework.layout(out), 0, []
    for piece in pieces:
        pairs.append((whole.narrowed(axis, start, piece.shape[axis]), piece))
        start += piece.shape[axis]
    extension().copy_batch(pairs, framework.queue(out))
    return out


def pad(x: Any, before: Sequence[int], after: Sequence[int], value: complex) -> Any:
    framework = framework_of({"x": x})
    out, scalar = framework.empty(x, _shapes.padded(x.shape, before, after)), framework.scalar(x, value)
    inside, fill = framework.layout(out), framework.layout(scalar)
    leading: list[Layout] = []
    trailing: list[Layout] = []
    for axis, (ahead, extent, behind) in enumerate(zip(before, x.shape, after, strict=True)):
        leading.append(inside.narrowed(axis, 0, ahead))
        trailing.insert(0, inside.narrowed(axis, ahead + extent, behind))
        inside = inside.narrowed(axis, ahead, extent)
    # In the order of their addresses, so that the library joins those that lie side by side.
    pairs = [(border, fill.repeated(border.shape)) for border in leading + trailing]
    pairs.insert(len(leading), (inside, framework.layout(x)))
    extension().copy_batch(pairs, framework.queue(out))
    return out


def take(x: Any, indices: Any, axis: int) -> Any:
    framework = framework_of({"x": x, "indices": indices}, one_type=False)
    shape = _shapes.taken(x.shape, indices.shape, axis)
    axis %= x.ndim
    flat = contiguous(indices).reshape(-1) if indices.ndim != 1 else indices
    out = framework.empty(x, shape)
    rows = out.reshape(_shapes.taken(x.shape, flat.shape, axis)) if indices.ndim != 1 else out
    extension().gather(
        framework.layout(rows).with_first(axis),
        framework.layout(x).with_first(axis),
        framework.layout(flat),
        framework.queue(out),
    )
    return out


def matmul(a: Any, b: Any, tf32: bool | None, bias: Any = None) -> Any:
    """`bias` is a tensor of the same type, as long as a row of the result."""
    framework = framework_of({"a": a, "b": b})
    type_name = framework.type_name(a)
    if type_name not in ("float16", "bfloat16", "float32"):
        raise TypeError(f"a and b hold {a.dtype}: matmul takes float16, bfloat16 and float32")
    shape = _shapes.multiplied(a.shape, b.shape)
    if framework.forbids_split_sums(type_name):
        return contiguous(a @ b if bias is None else bias.addmm(a, b))
    out = framework.empty(a, shape)
    workspaces = []  # Until the work is enqueued, the framework must not hand them out again.

    def allocate(size: int) -> int:
        workspaces.append(framework.empty(out, (size,), as_bytes=True))
        return framework.layout(workspaces[-1]).address

    if tf32 is None:
        tf32 = type_name == "float32" and framework.allows_tf32()
    layouts = [framework.layout(x) for x in (out, a, b)]
    addend = None if bias is None else framework.layout(bias.expand(shape))
    _extension_with_cublas().matmul(*layouts, addend, type_name, tf32, framework.queue(out), allocate)
    return out
