"""Runs a call with and without the takeover. Without a GPU, that is the takeover of cpu_core.cpp."""

import pytest
import torch
from torch.utils._pytree import tree_leaves

import wideload.torch
from wideload import _functions, _torch_extension

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
needs_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="no GPU")


@pytest.fixture(autouse=True)
def extension(monkeypatch):
    if DEVICE == "cpu":
        import _cpu_core

        opened = _torch_extension.open_for(_cpu_core)
        monkeypatch.setattr(_torch_extension, "load", lambda: (opened, None))
    _functions._torch_shortcut.cache_clear()
    wideload.torch.report(reset=True)
    torch.manual_seed(1)
    yield
    wideload.torch.disable()


def taken(name):
    return wideload.torch.report().get(name, (0, 0))[0]


def outcome(call):
    try:
        return call()
    except Exception as error:
        return type(error), str(error).splitlines()[:1]


def with_and_without(call):
    expected = outcome(call)
    with wideload.torch.enable(everything=True):
        return outcome(call), expected


def bits(x):
    return (
        x.resolve_conj()
        .resolve_neg()
        .flatten()
        .clone(memory_format=torch.contiguous_format)
        .view(torch.uint8)
    )


def assert_same(call, exact=True):
    """The same error, or the same strides, gradient functions and values."""
    got, expected = map(tree_leaves, with_and_without(call))
    assert len(got) == len(expected), (got, expected)
    for ours, theirs in zip(got, expected, strict=True):
        if not isinstance(theirs, torch.Tensor):
            assert ours == theirs
            continue
        for view in (type, lambda x: (x.dtype, x.shape, x.stride(), x.storage_offset(), type(x.grad_fn))):
            assert view(ours) == view(theirs)
        if exact or not theirs.is_floating_point():
            assert torch.equal(bits(ours.detach()), bits(theirs.detach()))
        elif theirs.numel() > 0:
            slack = 16 * torch.finfo(theirs.dtype).eps * theirs.nan_to_num(0, 0, 0).abs().max().item()
            torch.testing.assert_close(ours, theirs, rtol=0, atol=slack, equal_nan=True)
