"""Whether a tensor is just its memory, and a call just a call.

Tracers, modes, transforms and subclasses each give PyTorch's operations another meaning. All of them show in
the dispatcher's keys or on the stack of function modes, so this lists what is harmless, not what does harm.
"""

from functools import reduce
from operator import or_

import torch
from torch import Tensor
from torch._C import DispatchKey, DispatchKeySet
from torch.utils._device import DeviceContext

_HARMLESS = (
    "CPU",
    "CUDA",
    "AutogradCPU",
    "AutogradCUDA",
    "AutocastCPU",
    "AutocastCUDA",
    "ADInplaceOrView",
    "BackendSelect",
)
PLAIN_KEYS = reduce(or_, (DispatchKeySet(getattr(DispatchKey, name)).raw_repr() for name in _HARMLESS))


def is_transformed() -> bool:
    """Under torch.func, or forward-mode differentiation."""
    return bool(torch._C._are_functorch_transforms_active() or torch.autograd.forward_ad._current_level >= 0)


def _has_function_mode() -> bool:
    if not torch._C._len_torch_function_stack():
        return False
    # torch.set_default_device is a mode too, but it changes only where new tensors go.
    return any(type(mode) is not DeviceContext for mode in torch.overrides._get_current_function_mode_stack())


def keys_of(x: Tensor) -> int:
    return int(torch._C._dispatch_keys(x).raw_repr())


def are_plain(*tensors: Tensor) -> bool:
    if any(type(x) is not Tensor and type(x) is not torch.nn.Parameter for x in tensors):
        return False
    if is_transformed() or _has_function_mode():
        return False
    if torch.compiler.is_dynamo_compiling():  # Its own tracing is harmless, and it cannot follow the keys.
        return all(x.layout == torch.strided and not (x.is_nested or x.is_meta) for x in tensors)
    keys = torch._C._dispatch_tls_local_include_set().raw_repr()
    for x in tensors:
        keys |= keys_of(x)
    return not keys & ~PLAIN_KEYS


def needs_gradient(*tensors: Tensor) -> bool:
    return bool(torch.is_grad_enabled()) and any(x.requires_grad for x in tensors)


def autocast_type(x: Tensor) -> torch.dtype:
    """The type in which PyTorch would multiply `x`."""
    if torch.is_autocast_enabled("cuda") and x.is_cuda and x.is_floating_point() and x.dtype != torch.float64:
        return torch.get_autocast_dtype("cuda")
    return x.dtype
