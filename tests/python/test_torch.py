"""The functions and the linear layer on PyTorch tensors, against PyTorch's own."""

import ctypes
import itertools
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import wideload
from wideload import _operations
from wideload._frameworks import Torch

torch = pytest.importorskip("torch")
if not torch.cuda.is_available():
    pytest.skip("no GPU", allow_module_level=True)

import wideload.torch  # noqa: E402

F = torch.nn.functional


@pytest.fixture(autouse=True)
def seeded():
    random.seed(1)
    torch.manual_seed(1)


def noise(*shape, dtype=torch.float32, grad=False):
    return torch.randn(shape, device="cuda").to(dtype).requires_grad_(grad)


def random_view(shape, dtype):
    order = random.sample(range(len(shape)), len(shape))
    steps = [random.choice([1, 1, 2]) for _ in shape]
    whole = (noise(*(shape[d] * steps[d] + 3 for d in order)).abs() * 30).to(dtype)
    whole = whole.permute([order.index(d) for d in range(len(shape))])
    return whole[tuple(slice(1, 1 + extent * step, step) for extent, step in zip(shape, steps, strict=True))]


def assert_near(got, expected, tolerance):
    assert got.shape == expected.shape
    assert (got.double() - expected).norm() <= tolerance * expected.double().norm()


@pytest.mark.parametrize("dtype", [torch.bool, torch.uint8, torch.bfloat16, torch.float32, torch.complex128])
def test_copies_of_random_views(dtype):
    for _ in range(30):
        shape = [random.choice([0, 1, 2, 3, 5, 17, 33, 33]) for _ in range(random.randint(1, 4))]
        x, y = random_view(shape, dtype), random_view(shape, dtype)
        assert wideload.contiguous(x).is_contiguous() and torch.equal(wideload.contiguous(x), x)
        axis = random.randrange(-len(shape), len(shape))
        assert torch.equal(wideload.cat([x, y, x], axis), torch.cat([x, y, x], axis))
        widths = [(random.randint(0, 2), random.randint(0, 2)) for _ in shape]
        assert torch.equal(wideload.pad(x, widths, 1), F.pad(x, sum(reversed(widths), ()), value=1))
        if shape[axis] > 0:
            indices = torch.randint(-shape[axis], shape[axis], (3, 4), device="cuda").T
            expected = x[(slice(None),) * (axis % x.ndim) + (indices,)]
            assert torch.equal(wideload.take(x, indices, axis), expected)
            assert torch.equal(
                wideload.take(x, indices[:, 0].int(), axis), expected.select(axis % x.ndim + 1, 0)
            )
        wideload.copy(y, x)
        assert torch.equal(y, x)


@pytest.mark.filterwarnings("ignore:Casting complex")
def test_copy_converts_as_pytorch_does():
    types = [
        torch.bool,
        torch.uint8,
        torch.int64,
        torch.half,
        torch.bfloat16,
        torch.float,
        torch.double,
        torch.cfloat,
    ]
    values = noise(1031, 517).double() * 3 ** (4 * noise(1031, 517))
    values[0, :3] = torch.tensor([float("nan"), float("inf"), -0.0])
    for to, source in itertools.permutations(types, 2):
        for src in (values.to(source).T, values.to(source)[:, 1:]):
            dst = torch.empty(src.shape, dtype=to, device="cuda")
            wideload.copy(dst, src)
            torch.testing.assert_close(dst, src.to(to), rtol=0, atol=0, equal_nan=True)


def test_many_pieces_and_large_borders():
    for rows, widths in ((1, [5001] * 700), (3000, [1, 2, 3, 700, 15] * 30), (2, [3] * 2000)):
        pieces = [noise(rows, width, dtype=torch.half) for width in widths]
        assert torch.equal(wideload.cat(pieces, 1), torch.cat(pieces, 1))
    images = noise(8, 33, 55, 57)
    assert torch.equal(
        wideload.pad(images, [(0, 0), (0, 0), (1, 1), (2, 3)], 7), F.pad(images, (2, 3, 1, 1), value=7)
    )


def test_an_index_out_of_range_fails_loudly():
    program = """import torch, wideload
wideload.take(torch.ones(4, 9, device="cuda"), torch.tensor([0, -5], device="cuda")).cpu()"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode != 0 and "out of range" in result.stderr


def test_scalars_broadcasts_and_many_dimensions():
    for src in (noise(), noise(5, 1).expand(5, 9), noise(*[2] * 22).permute(random.sample(range(22), 22))):
        dst = torch.empty(src.shape, device="cuda")
        wideload.copy(dst, src)
        assert torch.equal(dst, src)


@pytest.mark.parametrize(
    ("dtype", "tolerance"), [(torch.half, 1e-3), (torch.bfloat16, 6e-3), (torch.float32, 1e-5)]
)
def test_matmul(dtype, tolerance):
    for a, b in [
        (noise(1025, 1031, dtype=dtype)[:, 1:], noise(1027, 1030, dtype=dtype).T),
        (noise(3, 2, 7, 5, dtype=dtype), noise(5, 9, dtype=dtype)),
        (noise(4, 5, 1, dtype=dtype).mT, noise(4, 5, 1, dtype=dtype)),
        (noise(3, 0, dtype=dtype), noise(0, 4, dtype=dtype)),
        (noise(0, 3, dtype=dtype), noise(3, 4, dtype=dtype)),
    ]:
        assert_near(wideload.matmul(a, b), a.double() @ b.double(), tolerance)


def test_tf32_is_asked_for():
    a, b = noise(2047, 2047), noise(2047, 2047)
    exact = a.double() @ b.double()
    assert 1e-4 < (wideload.matmul(a, b, tf32=True) - exact).norm() / exact.norm() < 1e-3


def test_matmul_follows_pytorchs_settings(monkeypatch):
    settings = torch.backends.cuda.matmul
    a, b = noise(2047, 2047), noise(2047, 2047)
    exact = a.double() @ b.double()

    def error(**options):
        return (wideload.matmul(a, b, **options) - exact).norm() / exact.norm()

    assert error() < 1e-5
    monkeypatch.setattr(settings, "fp32_precision", "tf32")
    assert error() > 1e-4 and error(tf32=False) < 1e-5
    with torch.autocast("cuda", torch.bfloat16):
        lowered = wideload.matmul(a, b.half())
    assert lowered.dtype == torch.bfloat16
    assert_near(lowered, exact, 1e-2)
    torch.use_deterministic_algorithms(True)
    try:
        skinny = noise(16, 50257, dtype=torch.half), noise(50257, 767, dtype=torch.half)
        assert all(torch.equal(wideload.matmul(*skinny), wideload.matmul(*skinny)) for _ in range(5))
    finally:
        torch.use_deterministic_algorithms(False)


def test_partial_sums_stay_in_float32():
    for k in (4096, 16384, 65538):
        a = torch.full((16, k), 16.0, device="cuda", dtype=torch.half)
        b = torch.cat([a.T[: k // 2], -a.T[: k // 2]])
        assert not wideload.matmul(a, b).any()


def test_a_call_leaves_the_threads_context_as_it_was():
    dst, src = noise(9, 9), noise(9, 9)

    def contexts():
        driver, found = ctypes.CDLL("libcuda.so.1"), [ctypes.c_void_p(), ctypes.c_void_p()]
        driver.cuCtxGetCurrent(ctypes.byref(found[0]))
        _operations.extension().copy(Torch().layout(dst), Torch().layout(src), (0, 0))
        driver.cuCtxGetCurrent(ctypes.byref(found[1]))
        return [context.value for context in found]

    assert ThreadPoolExecutor().submit(contexts).result() == [None, None]
    assert torch.equal(dst, src)


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two GPUs")
def test_work_on_the_second_gpu_makes_no_context_on_the_first():
    program = """import torch, wideload
x = torch.ones(65, 65, device="cuda:1")
wideload.matmul(wideload.contiguous(x.T), x)
assert not torch._C._cuda_hasPrimaryContext(0)"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_errors_name_their_cause():
    x = noise(4, 6)
    for cause, call in {
        "src is on the cpu": lambda: wideload.copy(x, x.cpu()),
        "x is a NumPy array": lambda: wideload.contiguous(x.cpu().numpy()),
        r"src has \(6, 4\)": lambda: wideload.copy(x, x.T),
        r"arrays\[1\] holds torch.float16": lambda: wideload.cat([x, x.half()]),
        "indices is of type torch.float32": lambda: wideload.take(x, x),
        "has no rows": lambda: wideload.take(x[:0], x.long()),
        "share bytes": lambda: wideload.copy(x[1:], x[:-1]),
        "overlaps itself": lambda: wideload.copy(x[:1].expand(4, 6), noise(4, 6)),
        "hold torch.int32": lambda: wideload.matmul(x.int(), x.int().T),
        "columns of a are contiguous": lambda: wideload.matmul(x[:, ::2], noise(3, 2)),
        "evenly spaced": lambda: wideload.matmul(noise(2, 1, 3, 3), noise(4, 3, 3)),
    }.items():
        with pytest.raises((TypeError, ValueError), match=cause):
            call()


def test_work_goes_on_the_current_stream():
    x, a = noise(300, 501), noise(1201, 1201, dtype=torch.half)
    wideload.matmul(a, a)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        transposed, square = wideload.contiguous(x.T), wideload.matmul(a, a)
    x.add_(1)
    a.mul_(0.5)
    graph.replay()
    assert torch.equal(transposed, x.T)
    assert_near(square, a.double() @ a.double(), 1e-3)


def ours(x, y):
    joined = wideload.cat([wideload.contiguous(x.mT), wideload.pad(x.mT, [(0, 0), (1, 2), (0, 0)], 2)], 1)
    return wideload.matmul(wideload.take(joined, torch.arange(-4, 11, device="cuda"), 1), y.T)


def theirs(x, y):
    return (
        torch.cat([x.mT.contiguous(), F.pad(x.mT, (0, 0, 1, 2), value=2)], 1)[:, torch.arange(-4, 11)] @ y.T
    )


def test_first_and_second_gradients():
    inputs = noise(2, 3, 5, grad=True), noise(4, 3, grad=True)

    def gradients(function):
        first = torch.autograd.grad(function(*inputs).square().sum(), inputs, create_graph=True)
        return *first, *torch.autograd.grad(sum(g.sum() for g in first), inputs)

    torch.testing.assert_close(gradients(ours), gradients(theirs), rtol=1e-4, atol=1e-3)


def test_functions_compile_whole():
    inputs = noise(2, 3, 5, grad=True), noise(4, 3, grad=True)
    compiled = torch.compile(ours, fullgraph=True, backend="aot_eager")
    got, expected = (torch.autograd.grad(f(*inputs).sum(), inputs) for f in (compiled, theirs))
    torch.testing.assert_close(got, expected, rtol=1e-4, atol=1e-3)


def test_no_gradient_is_dropped_in_silence():
    x, weight = noise(3, 3), noise(3, 3, grad=True)
    with pytest.raises(RuntimeError, match="no gradient"):
        wideload.copy(x, weight)
    loss = (x * weight).sum()
    wideload.copy(x, noise(3, 3))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize("compiled", [False, True])
def test_linear_under_autocast(compiled):
    stock = torch.nn.Linear(768, 16411, device="cuda")
    layer = wideload.torch.Linear(768, 16411, device="cuda")
    layer.load_state_dict(stock.state_dict())
    x, upstream = noise(3, 701, 768, grad=True), noise(3, 701, 16411, dtype=torch.bfloat16)

    def results(module):
        with torch.autocast("cuda", torch.bfloat16):
            y = module(x)
        return y, *torch.autograd.grad(y, [x, *module.parameters()], upstream)

    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        mine = results(torch.compile(layer, fullgraph=True) if compiled else layer)
    assert any(event.name == "wideload::matmul" for event in profile.events()) != compiled
    for got, expected in zip(mine, results(stock), strict=True):
        assert got.dtype == expected.dtype
        assert_near(got, expected, 1e-2)


def test_linear_leaves_the_rest_to_pytorch():
    layer, x = wideload.torch.Linear(5, 3), torch.randn(2, 5)
    assert torch.equal(layer(x), F.linear(x, layer.weight, layer.bias))
