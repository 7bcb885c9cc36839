"""Where an array's elements lie, as the extension takes it. It is far quicker to slice than an array."""

from typing import NamedTuple


class Layout(NamedTuple):
    address: int
    element_bytes: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    stride_bytes: int  # What a stride of 1 stands for: PyTorch counts elements, and CuPy bytes.

    def narrowed(self, axis: int, start: int, extent: int) -> "Layout":
        address, element_bytes, shape, strides, stride_bytes = self
        address += start * strides[axis] * stride_bytes
        return Layout(
            address, element_bytes, (*shape[:axis], extent, *shape[axis + 1 :]), strides, stride_bytes
        )

    def with_first(self, axis: int) -> "Layout":
        def moved(numbers: tuple[int, ...]) -> tuple[int, ...]:
            return (numbers[axis], *numbers[:axis], *numbers[axis + 1 :])

        return self._replace(shape=moved(self.shape), strides=moved(self.strides))

    def repeated(self, shape: tuple[int, ...]) -> "Layout":
        """The first element, at every index of a shape."""
        return self._replace(shape=shape, strides=(0,) * len(shape))
