"""What is needed of PyTorch and of CuPy. Neither is imported here: whoever holds an array has done that."""

import sys
from collections.abc import Sequence
from typing import Any

from wideload._layout import Layout


class Torch:
    def __init__(self) -> None:
        self.torch = sys.modules["torch"]

    def require_on_gpu(self, name: str, x: Any) -> None:
        if not x.is_cuda:
            raise ValueError(f"{name} is on the {x.device.type} device: move it to the GPU")

    def layout(self, x: Any) -> Layout:
        size = x.itemsize
        return Layout(x.data_ptr(), size, x.shape, x.stride(), size)

    def type_name(self, x: Any) -> str:
        return str(x.dtype).removeprefix("torch.")

    def queue(self, x: Any) -> tuple[int, int]:
        # Triton and torch.compile ask this way too; torch.cuda.current_stream takes longer than a launch.
        device = x.get_device()
        return device, self.torch._C._cuda_getCurrentRawStream(device)

    def empty(self, like: Any, shape: Sequence[int], as_bytes: bool = False) -> Any:
        return like.new_empty(shape, dtype=self.torch.uint8 if as_bytes else None)

    def scalar(self, like: Any, value: complex) -> Any:
        return like.new_full((), value)

    def is_contiguous(self, x: Any) -> bool:
        return bool(x.is_contiguous())

    def convert(self, dst: Any, src: Any) -> None:
        dst.copy_(src)

    def allows_tf32(self) -> bool:
        return bool(self.torch.backends.cuda.matmul.fp32_precision == "tf32")

    def forbids_split_sums(self, type_name: str) -> bool:
        """From 2.10 on, PyTorch can keep a row's result from depending on the batch, through cuBLASLt."""
        short = {"float16": "fp16", "bfloat16": "bf16"}.get(type_name)
        setting = f"allow_{short}_reduced_precision_reduction_split_k"
        return short is not None and not getattr(self.torch.backends.cuda.matmul, setting, True)

    def note_write(self, x: Any) -> None:
        self.torch.autograd.graph.increment_version(x)


class CuPy:
    def __init__(self) -> None:
        self.cupy = sys.modules["cupy"]

    def require_on_gpu(self, name: str, x: Any) -> None:
        """Every CuPy array is."""

    def layout(self, x: Any) -> Layout:
        return Layout(x.data.ptr, x.itemsize, x.shape, x.strides, 1)

    def type_name(self, x: Any) -> str:
        return str(x.dtype)

    def queue(self, x: Any) -> tuple[int, int]:
        return x.device.id, self.cupy.cuda.get_current_stream(x.device.id).ptr

    def empty(self, like: Any, shape: Sequence[int], as_bytes: bool = False) -> Any:
        with like.device:
            return self.cupy.empty(shape, "uint8" if as_bytes else like.dtype)

    def scalar(self, like: Any, value: complex) -> Any:
        with like.device:
            return self.cupy.full((), value, like.dtype)

    def is_contiguous(self, x: Any) -> bool:
        return bool(x.flags.c_contiguous)

    def convert(self, dst: Any, src: Any) -> None:
        with dst.device:
            self.cupy.copyto(dst, src, casting="unsafe")

    def allows_tf32(self) -> bool:
        return False

    def forbids_split_sums(self, type_name: str) -> bool:
        return False

    def note_write(self, x: Any) -> None:
        """CuPy keeps no versions."""


def is_tensor(x: object) -> bool:
    return "torch" in sys.modules and isinstance(x, sys.modules["torch"].Tensor)


def _kind(name: str, x: object) -> type[Torch] | type[CuPy]:
    if is_tensor(x):
        return Torch
    if "cupy" in sys.modules and isinstance(x, sys.modules["cupy"].ndarray):
        return CuPy
    if "numpy" in sys.modules and isinstance(x, sys.modules["numpy"].ndarray):
        raise ValueError(f"{name} is a NumPy array, on the CPU: move it to the GPU")
    raise TypeError(f"{name} is a {type(x).__name__}, not a PyTorch tensor or a CuPy array")


def framework_of(arrays: dict[str, Any], one_type: bool = True) -> Torch | CuPy:
    """For arrays of one framework and one GPU. An error names any other array."""
    (first_name, first), *others = arrays.items()
    framework = _kind(first_name, first)()
    framework.require_on_gpu(first_name, first)
    for name, x in others:
        if _kind(name, x) is not type(framework):
            raise TypeError(f"{first_name} and {name} are of two frameworks: convert one with from_dlpack")
        framework.require_on_gpu(name, x)
        if x.device != first.device:
            raise ValueError(f"{first_name} is on {first.device} and {name} on {x.device}: move one")
        if one_type and x.dtype != first.dtype:
            raise TypeError(f"{first_name} holds {first.dtype} and {name} holds {x.dtype}: convert one")
    return framework
