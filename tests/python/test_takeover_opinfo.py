"""PyTorch's own samples and error cases give the same under the takeover, with no size too small."""

import pytest

torch = pytest.importorskip("torch")

from takeover import DEVICE, assert_same, extension, taken  # noqa: E402, F401
from torch.testing._internal.common_methods_invocations import op_db  # noqa: E402
from torch.utils._pytree import tree_leaves, tree_map_only  # noqa: E402

# Each of PyTorch's entries, and the operator that it must reach.
MOVES = {
    **dict.fromkeys(["contiguous", "clone", "flatten", "to", "float", "repeat"], "copy_"),
    **dict.fromkeys(["permute_copy", "nn.functional.pixel_shuffle", "constant_pad_nd"], "copy_"),
    **dict.fromkeys(["cat", "stack", "hstack"], "cat"),
    **dict.fromkeys(["index_select", "nn.functional.embedding"], "index_select"),
    "__getitem__": "index",
    "reshape": None,  # Its samples are all views.
}
PRODUCTS = {"mm": "mm", "addmm": "addmm", "bmm": "bmm", "matmul": "bmm", "nn.functional.linear": "addmm"}
if DEVICE == "cuda":
    MOVES |= dict.fromkeys(["half", "bfloat16", "double"], "copy_")
ENTRIES = [op for op in op_db if op.name in MOVES | PRODUCTS]
TYPES = [
    torch.bool,
    torch.uint8,
    torch.int64,
    torch.half,
    torch.bfloat16,
    torch.float,
    torch.double,
    torch.cfloat,
]


def applied(op, sample):
    # Some write into their input, as an embedding with a greatest norm does.
    writes = sample.kwargs.get("max_norm") is not None
    first = sample.input.detach().clone() if writes else sample.input
    return op(first, *sample.args, **sample.kwargs)


def gradients(op, sample):
    given = tree_leaves((sample.input, sample.args, sample.kwargs))
    leaves = [x for x in given if isinstance(x, torch.Tensor) and x.requires_grad]
    result = applied(op, sample)
    upstream = torch.arange(result.numel(), device=DEVICE).remainder(5).view(result.shape).to(result)
    found = torch.autograd.grad(result, leaves, upstream, allow_unused=True)
    return tree_map_only(torch.Tensor, lambda x: x.to_dense(), found)


def into_out(op, sample):
    out = torch.empty_like(applied(op, sample))
    assert op(sample.input, *sample.args, **sample.kwargs, out=out) is out
    return out


pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("op", ENTRIES, ids=lambda op: op.full_name)
def test_samples(op):
    exact = op.name in MOVES
    for dtype in set(TYPES) & set(op.supported_dtypes(DEVICE)):
        differentiates = op.supports_autograd and dtype in (torch.bfloat16, torch.float)
        draw = op.reference_inputs if dtype == torch.bfloat16 else op.sample_inputs
        for packed in draw(DEVICE, dtype, requires_grad=differentiates):
            for sample in (packed, packed.noncontiguous()):
                assert_same(lambda s=sample: applied(op, s), exact)
                if differentiates:
                    assert_same(lambda s=sample: gradients(op, s), exact=False)
                if op.supports_out:
                    with torch.no_grad():
                        assert_same(lambda s=sample: into_out(op, s), exact)
    reached = (MOVES | PRODUCTS)[op.name]
    assert reached is None or taken(reached) > 0


@pytest.mark.parametrize("op", [op for op in ENTRIES if op.error_inputs_func], ids=lambda op: op.full_name)
def test_errors(op):
    for case in op.error_inputs(DEVICE):
        assert_same(lambda s=case.sample_input: op(s.input, *s.args, **s.kwargs))
