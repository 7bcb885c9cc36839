"""wideload.torch.enable() leaves results, strides, errors and bookkeeping as PyTorch has them."""

import itertools
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import wideload

torch = pytest.importorskip("torch")

from takeover import DEVICE, assert_same, extension, needs_gpu, taken  # noqa: E402, F401

import wideload.torch  # noqa: E402

enable, report = wideload.torch.enable, wideload.torch.report


def noise(*shape, dtype=torch.bfloat16):
    return torch.randn(shape, device=DEVICE).to(dtype)


def random_view(shape, dtype=torch.bfloat16, may_repeat=True):
    """Packed, channels last, permuted, sliced or repeated."""
    rank = len(shape)
    order = random.choice([range(rank), [0, *range(2, rank), 1][:rank], random.sample(range(rank), rank)])
    gap = random.choice([0, 0, 3])
    whole = noise(*(shape[d] + gap for d in order), dtype=dtype).permute(
        [list(order).index(d) for d in range(rank)]
    )
    view = whole[tuple(slice(gap // 2, gap // 2 + extent) for extent in shape)]
    return (
        view.narrow(random.randrange(rank), 0, 1).expand(shape)
        if may_repeat and random.random() < 0.1
        else view
    )


def random_shape():
    return [random.choice([1, 1, 2, 3, 7]) for _ in range(random.randint(1, 5))]


@pytest.fixture(autouse=True)
def seeded():
    random.seed(1)


def test_random_moves():
    def moves(x, y, indices, axis, to):
        assert_same(lambda: (x.contiguous(), x.to(to), x.reshape(-1), x.clone().copy_(y[:1])))
        assert_same(lambda: torch.cat([x, y, x], axis))
        assert_same(lambda: torch.cat([x, y.to(to)], axis))
        assert_same(lambda: x.index_select(axis, indices.flatten().remainder(x.shape[axis])))
        assert_same(lambda: x[(slice(None),) * (axis % x.ndim) + (indices,)])

    for _ in range(600):
        shape = random_shape()
        axis = random.randrange(-len(shape), len(shape))
        indices = random_view(random_shape()[:2]).mul(99).long().remainder(2 * shape[axis]) - shape[axis]
        indices = indices.int() if random.random() < 0.5 else indices
        moves(random_view(shape), random_view(shape), indices, axis, random.choice([torch.float, torch.half]))
    assert all(taken(name) > 100 for name in ("copy_", "cat", "index_select", "index"))


@pytest.mark.parametrize("dtype", [torch.half, torch.bfloat16])
def test_random_products(dtype):
    def products(a, b, addend, scales):
        assert_same(lambda: (torch.bmm(a, b), torch.mm(a[0], b[0])), exact=False)
        assert_same(lambda: torch.addmm(addend, a[0], b[0], **scales), exact=False)
        out = random_view([a.shape[0], a.shape[1], b.shape[2]], dtype, may_repeat=False)
        assert_same(lambda: torch.bmm(a, b, out=out).clone(), exact=False)
        assert_same(lambda: torch.addmm(addend, a[0], b[0], **scales, out=out[0]).clone(), exact=False)

    for _ in range(150):
        batches, m, n, k = (random.choice([1, 2, 8, 19]) for _ in range(4))
        addend = random_view(random.choice([[n], [m, n], [m, 1], [1, n], [1]]), dtype)
        scales = random.choice(
            [{}, {}, {"beta": 0}, {"beta": 0.5, "alpha": -2}, {"alpha": 0}, {"beta": True}]
        )
        products(random_view([batches, m, k], dtype), random_view([batches, k, n], dtype), addend, scales)
    assert all(taken(name) > 50 for name in ("mm", "addmm", "bmm"))


@pytest.mark.filterwarnings("ignore")
def test_mistakes_and_odd_tensors_are_pytorchs():
    x, z = noise(5, 7), noise(5, 7, dtype=torch.cfloat) * 1j
    rows = torch.tensor([1, 0], device=DEVICE)
    for call in (
        lambda: x.clone().copy_(x.T),
        lambda: x[:1].expand(5, 7).copy_(x + 1),
        lambda: x.flatten()[1:].copy_(x.flatten()[:-1]),
        lambda: x.copy_(x),
        lambda: (z.conj().T.contiguous(), z.conj().imag.contiguous(), z.clone().conj().copy_(z)),
        lambda: x.clone().copy_(torch._efficientzerotensor((5, 7), device=DEVICE, dtype=x.dtype)),
        lambda: (x.T.cpu().contiguous(), x.cpu().T.to(DEVICE)),
        lambda: (x * 9).byte().view(torch.bool).T.contiguous(),
        lambda: torch.cat([x, x.T]),
        lambda: torch.cat([x, x], 2),
        lambda: torch.cat([x, x.new_empty(0)]),
        lambda: x.index_select(0, rows[None]),
        lambda: x.index_select(0, rows.float()),
        lambda: (x[rows.cpu()], x[rows, rows], x[x > 0], x[rows[0]], x[rows[:0]]),
        lambda: x[:, :, rows],
        lambda: x @ x,
        lambda: torch.mm(x, x.T.half()),
        lambda: torch.mm(x[None], x.T[None]),
        lambda: torch.bmm(x, x.T),
        lambda: torch.mm(x, x.T, out=x.new_empty(0)).shape,
        lambda: torch.addmm(x, x, x.T),
        lambda: torch.addmm(x[:, :5].float(), x, x.T),
        lambda: torch.addmm(x[:, :5], x, x.T, alpha=1j),
        lambda: torch.addmm(x[:, :5] * torch.nan, x, x.T, beta=0).isnan(),
    ):
        assert_same(call)


def test_a_lazy_clone_is_written_apart():
    x = noise(5, 5)
    before, clone, other = x.clone(), x._lazy_clone(), noise(5, 5)
    with enable(everything=True):
        clone.copy_(other.T)
    assert taken("copy_") == 1 and torch.equal(x, before) and not torch.equal(clone, before)


def test_every_value_converts_to_the_same_bits():
    halves = torch.arange(2**16, device=DEVICE).short()
    words = torch.randint(-(2**31), 2**31, (2**16,), device=DEVICE).int()
    floats = torch.cat([words, halves.int() << 16 | 0x8000, halves.int() << 16 | 0x1000]).view(torch.float)
    doubles = torch.cat([floats.double() * (1 + 2**-24), words.view(torch.double)])
    sources = [halves.view(torch.half), halves.view(torch.bfloat16), floats, doubles, halves.byte()]
    if DEVICE == "cpu":
        sources = [x.nan_to_num() for x in sources]  # The stand-in's NaNs are those of a GPU.
    for x, to in itertools.product(sources, [torch.half, torch.bfloat16, torch.float, torch.double]):
        assert_same(lambda x=x, to=to: (x.to(to), x.view(256, -1)[:, 1:].T.to(to)))
    assert taken("copy_") >= 4


def test_switching_and_reporting():
    x = noise(5, 7)
    tables = torch._C._dispatch_dump("aten::mm")
    with enable(everything=True) as takeover:
        assert takeover
        x.T.contiguous()
        with wideload.torch.disable():
            assert not takeover
            x.T.contiguous()
        with enable():
            x.T.contiguous()
        ThreadPoolExecutor().submit(x.T.contiguous).result()
    x.T.contiguous()
    assert report(reset=True) == {"copy_": (2, 1)} and report() == {}
    assert torch._C._dispatch_dump("aten::mm") == tables


def test_only_calls_that_gain_are_taken():
    x, odd = noise(1024, 1024), noise(1024, 1021)
    rows = torch.arange(1024, device=DEVICE)
    with enable():
        x.clone(), torch.cat([x, x]), x[rows], x[:8] @ x, odd[:9, :9].contiguous(), odd[:9] @ odd.T[:, :9]
        assert not any(calls.taken for calls in report().values())
        x.T.contiguous(), torch.cat([x, odd], 1), odd[rows], odd.index_select(0, rows)
    assert all(taken(name) == 1 for name in ("copy_", "cat", "index", "index_select"))
    with enable():
        odd[None][:, rows]
    assert taken("index") == 2


def test_the_compiler_times_pytorchs_products():
    x, weight = noise(512 if DEVICE == "cuda" else 2, 2049), noise(2049, 2049)
    with enable():
        with torch.utils._mode_utils.no_dispatch():
            x @ weight.T
        assert taken("mm") == 0
        x @ weight.T
    assert taken("mm") == 1


def test_boxed_calls_and_kernels_in_python():
    a, b = noise(2, 3, 5), noise(2, 5, 3)
    own, seen = torch.library.get_kernel("aten::bmm", DEVICE.upper()), []
    library = torch.library.Library("aten", "IMPL")

    def kernel(keys, *arguments):
        seen.append(arguments[0].dtype)
        return own.call_boxed(keys, *arguments)

    enable(), wideload.torch.disable()
    library.impl("bmm", kernel, DEVICE.upper(), with_keyset=True, allow_override=True)
    try:
        wide, references = a.double(), a._use_count()
        with enable(everything=True):
            torch.testing.assert_close(
                torch.bmm(a, b).double(), torch.bmm(wide, b.double()), rtol=0.01, atol=0.01
            )
            with torch.inference_mode():
                assert torch.equal(torch.ops.aten.cat.default([a, a]), a.repeat(2, 1, 1))
        assert seen == [torch.double] and wide._use_count() == references
    finally:
        library._destroy()


def test_the_packages_functions_leave_tracers_and_derivatives_to_python():
    from torch.fx.experimental.proxy_tensor import make_fx

    x = noise(5, 7)
    shortcut = wideload._functions._shortcut().contiguous
    with torch.inference_mode():
        assert shortcut(x.T) is not None
    assert shortcut(x.clone().requires_grad_().T) is None and shortcut(x.T.tolist()) is None
    for context in (torch.autograd.forward_ad.dual_level(), torch.overrides.BaseTorchFunctionMode()):
        with context:
            assert shortcut(x.T) is None
    assert "clone" in make_fx(lambda y: wideload.contiguous(y.T))(x).code


def test_compiled_graphs_are_whole_and_the_same():
    def function(x, weight):
        return torch.addmm(weight[0], torch.cat([x, x]), weight).T.contiguous()

    x, weight = noise(9, 7), noise(7, 11)
    compiled = torch.compile(
        function, fullgraph=True, backend="inductor" if DEVICE == "cuda" else "aot_eager"
    )
    assert_same(lambda: compiled(x, weight), exact=False)
    assert taken("addmm") + taken("mm") > 0


def test_the_packages_functions_take_the_same_way():
    x, rows = noise(5, 7), torch.tensor([[-1, 2]], device=DEVICE)
    out = torch.empty_like(x.T, memory_format=torch.contiguous_format)
    wideload.copy(out, x.T)
    assert torch.equal(out, x.T) and out._version == 1
    assert wideload.contiguous(x) is x and torch.equal(wideload.contiguous(x.T), out)
    assert torch.equal(wideload.cat([x.T, out], -1), torch.cat([x.T, out], -1))
    assert torch.equal(wideload.take(x, rows, 1), x[:, rows])
    torch.testing.assert_close(wideload.matmul(x, out), x @ out)
    assert out._use_count() == wideload.contiguous(x.T)._use_count()


@pytest.mark.parametrize(
    ("setting", "reason"),
    [("torch.__version__ = '2.8.0'", "this is 2.8.0"), ("torch.version.cuda = '13.0'", "finds no GPU")],
)
def test_without_support_it_says_so(setting, reason):
    program = f"""import os; os.environ["CUDA_VISIBLE_DEVICES"] = ""
import torch, wideload.torch
{setting}
with wideload.torch.enable() as takeover:
    assert not takeover and torch.ones(2, 2).T.contiguous().sum() == 4 and wideload.torch.report() == {{}}"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 0 and "changes nothing" in result.stderr and reason in result.stderr


@needs_gpu
def test_streams_graphs_and_memory():
    x, weight = noise(2049, 1023), noise(1023, 4099)

    def step():
        return (x.T.contiguous().T @ weight).float()

    step()
    with enable():
        before = torch.cuda.memory_allocated()
        result = step()
        assert 0 <= torch.cuda.memory_allocated() - before - result.nbytes < 2**21
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = step()
    assert report()["copy_"].taken == 4 and taken("mm") == 2
    x.mul_(2)
    graph.replay()
    torch.testing.assert_close(result, x.float() @ weight.float(), rtol=0.01, atol=0.01)


@needs_gpu
def test_pytorchs_settings_for_products(monkeypatch):
    a, settings = noise(2047, 2047, dtype=torch.float), torch.backends.cuda.matmul
    with enable():
        a @ a
        monkeypatch.setattr(settings, "fp32_precision", "tf32")
        a @ a
        assert report(reset=True)["mm"] == (1, 1)
        monkeypatch.setattr(settings, "allow_bf16_reduced_precision_reduction", (False, False))
        assert_same(lambda: a.bfloat16() @ a.bfloat16())
    assert taken("mm") == 0


@needs_gpu
def test_running_out_of_memory_is_pytorchs_error():
    with enable(), pytest.raises(torch.OutOfMemoryError):
        noise(2**19 + 1, 7) @ noise(7, 2**19 + 1)


@needs_gpu
def test_enabling_is_silent_and_a_bad_index_is_not():
    program = """import torch, wideload.torch
assert wideload.torch.enable(everything=True)
torch.ones(4, 9, device="cuda").index_select(0, torch.tensor([0, -1], device="cuda")).cpu()"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "device-side assert" in result.stderr and "Overriding" not in result.stderr
