"""For PyTorch: one call that speeds up an unchanged model, and a linear layer for odd dimensions."""

import torch
from torch import Tensor

from wideload._torch_operators import as_operand, matmul
from wideload._torch_state import are_plain, autocast_type, needs_gradient
from wideload._torch_takeover import Calls, Takeover, disable, enable, report

__all__ = ["Calls", "Linear", "Takeover", "disable", "enable", "linear", "report"]

# With fewer multiplications and fewer weights, the Python around a product costs more than misalignment.
_LEAST_PRODUCT = 2**32
_LEAST_WEIGHTS = 2**25


def _gains(x: Tensor, weight: Tensor, dtype: torch.dtype) -> bool:
    if not (x.is_cuda and weight.is_cuda) or dtype not in (torch.float16, torch.bfloat16, torch.float32):
        return False
    if weight.dim() != 2:
        return False
    unit = 16 // dtype.itemsize
    is_odd = weight.shape[0] % unit != 0 or weight.shape[1] % unit != 0
    is_large = x.numel() * weight.shape[0] >= _LEAST_PRODUCT or weight.numel() >= _LEAST_WEIGHTS
    return bool(is_odd and is_large)


def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """torch.nn.functional.linear, to which it leaves whatever it cannot make faster."""
    given = [input, weight] if bias is None else [input, weight, bias]
    dtype = autocast_type(input)
    is_usual = all(autocast_type(x) == dtype and x.device == input.device for x in given) and (
        bias is None or bias.shape == weight.shape[:1]
    )
    # In training, torch.compile pads the product, and its kernels for the loss gain from the aligned rows.
    is_compiled_training = torch.compiler.is_compiling() and needs_gradient(*given)
    if is_compiled_training or not (are_plain(*given) and is_usual and _gains(input, weight, dtype)):
        return torch.nn.functional.linear(input, weight, bias)

    rows = as_operand(input.to(dtype).reshape(-1, input.shape[-1]))
    product = matmul(rows, as_operand(weight.to(dtype)).mT, None, None if bias is None else bias.to(dtype))
    return product.view(*input.shape[:-1], weight.shape[0])


class Linear(torch.nn.Linear):
    """torch.nn.Linear, with the same arguments, parameters and state dict."""

    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)
