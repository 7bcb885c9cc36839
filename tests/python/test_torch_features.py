"""Tracers, modes, transforms and subclasses get PyTorch's own result. Without a GPU, these run on the CPU."""

import pytest

import wideload

torch = pytest.importorskip("torch")

from torch._subclasses.fake_tensor import FakeTensorMode  # noqa: E402
from torch.fx.experimental.proxy_tensor import make_fx  # noqa: E402
from torch.overrides import TorchFunctionMode  # noqa: E402
from torch.testing._internal.two_tensor import TwoTensor  # noqa: E402
from torch.utils.flop_counter import FlopCounterMode  # noqa: E402

import wideload.torch  # noqa: E402
from wideload._torch_state import are_plain  # noqa: E402

F = torch.nn.functional
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
close = torch.testing.assert_close


@pytest.fixture(autouse=True)
def every_layer_is_large_enough(monkeypatch):
    torch.manual_seed(1)
    monkeypatch.setattr(wideload.torch, "_gains", lambda *_: True)


def inputs():
    return torch.randn(5, 7, device=DEVICE), torch.randn(3, 5, device=DEVICE)


def rows_like(x):
    return torch.arange(-2, 3, device=x.device)


def ours(x, y):
    copied = torch.empty_like(x)
    wideload.copy(copied, x)
    joined = wideload.cat([wideload.contiguous(x.T), wideload.pad(copied.T, [(1, 2), (0, 0)], 2)])
    return wideload.matmul(wideload.take(joined, rows_like(x)), y.T) + wideload.torch.linear(x.T[:5], y)


def theirs(x, y):
    joined = torch.cat([x.T, F.pad(x.T, (0, 0, 1, 2), value=2)])
    return joined[rows_like(x)] @ y.T + F.linear(x.T[:5], y)


class Module(torch.nn.Module):
    def forward(self, x, y):
        return ours(x, y)


TRACERS = {
    "make_fx": lambda given: make_fx(ours)(*given),
    "make_fx, symbolic": lambda given: make_fx(ours, tracing_mode="symbolic")(*given),
    "make_fx, before dispatch": lambda given: make_fx(ours, pre_dispatch=True)(*given),
    "jit.trace": lambda given: torch.jit.trace(ours, given, check_trace=False),
    "export": lambda given: torch.export.export(Module(), given).module(),
    "functionalize": lambda given: torch.func.functionalize(ours),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", TRACERS)
def test_a_trace_works_on_other_inputs(name):
    traced, others = TRACERS[name](inputs()), inputs()
    close(traced(*others), theirs(*others))


TRANSFORMS = {
    "grad": lambda f, x, y: torch.func.grad(lambda *a: f(*a).square().sum(), (0, 1))(x, y),
    "vmap": lambda f, x, y: torch.vmap(f, (0, None))(torch.stack([x, 2 * x]), y),
    "jvp": lambda f, x, y: torch.func.jvp(f, (x, y), (x + 1, y - 1)),
    "compiled grad": lambda f, x, y: torch.compile(
        torch.func.grad(lambda *a: f(*a).sum(), 1), fullgraph=True, backend="aot_eager"
    )(x, y),
}


@pytest.mark.parametrize("name", TRANSFORMS)
def test_transforms(name):
    given = inputs()
    close(TRANSFORMS[name](ours, *given), TRANSFORMS[name](theirs, *given), rtol=1e-4, atol=1e-4)


def test_forward_mode():
    x, y = inputs()
    with torch.autograd.forward_ad.dual_level():
        dual = torch.autograd.forward_ad.make_dual(x, x + 1)
        close(*(torch.autograd.forward_ad.unpack_dual(f(dual, y)).tangent for f in (ours, theirs)))


def test_fake_and_meta_tensors_get_shapes():
    with FakeTensorMode():
        assert ours(*inputs()).shape == (5, 3)
    assert ours(*(x.to("meta") for x in inputs())).shape == (5, 3)


def test_modes_see_the_operations():
    seen = []

    class Watch(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            seen.append(function)
            return function(*args, **(kwargs or {}))

    x, y = inputs()
    with Watch():
        close(ours(x, y), theirs(x, y))
    assert seen.count(F.linear) == 2
    with FlopCounterMode(display=False) as counter:
        wideload.matmul(y, x)
    assert counter.get_total_flops() == 2 * 3 * 5 * 7


def test_a_slice_of_a_wrapper_subclass():
    (a, y), (b, _) = inputs(), inputs()
    result = ours(TwoTensor(a, b)[:, 1:], y)
    close((result.a, result.b), (theirs(a[:, 1:], y), theirs(b[:, 1:], y)))


def test_lazy_conjugates_and_negations():
    z = torch.randn(4, 6, dtype=torch.complex64, device=DEVICE)
    for lazy in (z.conj(), z.conj().imag):
        out = torch.empty_like(lazy.resolve_conj().resolve_neg())
        wideload.copy(out, lazy)
        close(out, lazy)


def test_linear_under_tensor_parallelism():
    from torch.distributed.tensor import init_device_mesh
    from torch.distributed.tensor.parallel import ColwiseParallel, parallelize_module
    from torch.testing._internal.distributed.fake_pg import FakeStore

    torch.distributed.init_process_group("fake", store=FakeStore(), rank=0, world_size=1)
    try:
        layer, x = wideload.torch.Linear(7, 9, device=DEVICE), inputs()[0]
        expected = F.linear(x, layer.weight, layer.bias)
        parallelize_module(layer, init_device_mesh(DEVICE, (1,)), ColwiseParallel(), src_data_rank=None)
        close(layer(x), expected)
        layer(x).sum().backward()
        close(layer.weight.grad.to_local(), x.sum(0).expand(9, 7))
    finally:
        torch.distributed.destroy_process_group()


def test_ordinary_settings_leave_tensors_plain():
    x = torch.nn.Parameter(inputs()[0])
    for setting in (torch.no_grad(), torch.inference_mode(), torch.autocast(DEVICE), torch.device(DEVICE)):
        with setting:
            assert are_plain(x, x[1:].T, x + 1)


def test_compiling_keeps_the_operators():
    graphs = []

    def record(graph, _):
        graphs.append(graph.code)
        return lambda *_: (torch.zeros(1),)

    def function(x, y):
        return wideload.take(wideload.matmul(y, x), rows_like(x), 1)

    torch.compile(function, fullgraph=True, backend=record)(*inputs())
    assert "wideload.matmul" in graphs[0] and "wideload.take" in graphs[0]
