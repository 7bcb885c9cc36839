"""The shapes of results, and the errors for shapes that give none."""

from collections.abc import Sequence
from itertools import zip_longest

Shape = Sequence[int]


def require_equal(dst: Shape, src: Shape) -> None:
    if dst != src:
        raise ValueError(f"dst has shape {tuple(dst)} and src has {tuple(src)}: they must be equal")


def _from_start(axis: int, shape: Shape) -> int:
    if not -len(shape) <= axis < len(shape):
        raise ValueError(f"axis {axis} is outside arrays of {len(shape)} dimensions")
    return axis % len(shape)


def taken(shape: Shape, indices: Shape, axis: int) -> list[int]:
    axis = _from_start(axis, shape)
    return [*shape[:axis], *indices, *shape[axis + 1 :]]


def concatenated(shapes: Sequence[Shape], axis: int) -> list[int]:
    first = list(shapes[0])
    axis = _from_start(axis, first)
    for i, shape in enumerate(shapes):
        if len(shape) != len(first) or any(shape[d] != first[d] for d in range(len(first)) if d != axis):
            raise ValueError(
                f"arrays[0] has shape {tuple(first)} and arrays[{i}] has {tuple(shape)}: "
                f"only axis {axis} may differ"
            )
    first[axis] = sum(shape[axis] for shape in shapes)
    return first


def split_widths(widths: Sequence[tuple[int, int]], rank: int) -> tuple[list[int], list[int]]:
    if len(widths) != rank or not all(isinstance(pair, Sequence) and len(pair) == 2 for pair in widths):
        raise ValueError(
            f"widths is {widths!r}: give a pair (before, after) for each of the {rank} dimensions"
        )
    if any(width < 0 for pair in widths for width in pair):
        raise ValueError(f"widths is {widths!r}: none may be negative; slice the array to crop it")
    return [pair[0] for pair in widths], [pair[1] for pair in widths]


def padded(shape: Shape, before: Shape, after: Shape) -> list[int]:
    return [sum(parts) for parts in zip(before, shape, after, strict=True)]


def multiplied(a: Shape, b: Shape) -> list[int]:
    def mismatch(cause: str) -> ValueError:
        return ValueError(f"a has shape {tuple(a)} and b has {tuple(b)}: {cause}")

    if len(a) < 2 or len(b) < 2:
        raise mismatch("each needs at least 2 dimensions")
    if a[-1] != b[-2]:
        raise mismatch("the columns of a must be as many as the rows of b")
    batch = list(zip_longest(reversed(a[:-2]), reversed(b[:-2]), fillvalue=1))[::-1]
    if any(x != y and x != 1 and y != 1 for x, y in batch):
        raise mismatch("their leading dimensions do not broadcast")
    return [*(y if x == 1 else x for x, y in batch), a[-2], b[-1]]
