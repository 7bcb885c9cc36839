"""The functions on CuPy arrays, and the checker on CuPy's kernels."""

import pytest

import wideload

cupy = pytest.importorskip("cupy")
if not cupy.is_available():
    pytest.skip("no GPU", allow_module_level=True)


def test_functions_on_a_stream_of_their_own():
    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.random.default_rng(1).random((701, 903), dtype="float32").astype("float16")
        view = x[::-1, 1:].T
        assert cupy.array_equal(wideload.contiguous(view), view) and wideload.contiguous(x) is x
        assert cupy.array_equal(wideload.cat([view, view], 1), cupy.concatenate([view, view], 1))
        widths = [(1, 0), (2, 3)]
        assert cupy.array_equal(wideload.pad(view, widths, 5), cupy.pad(view, widths, constant_values=5))
        assert cupy.allclose(wideload.matmul(x.T, x), x.T.astype(float) @ x.astype(float), rtol=2e-3)
        rows = cupy.array([[5, -1], [0, 5]])
        assert cupy.array_equal(wideload.take(view, rows, 1), cupy.take(view, rows, 1))
        for dtype in ("float32", "int16"):
            converted = cupy.empty(view.shape, dtype)[:, ::-1]
            wideload.copy(converted, view * 100)
            assert cupy.array_equal(converted, (view * 100).astype(dtype))
        wideload.copy(x[:, :400], x[:, 400:800])
        assert cupy.array_equal(x[:, :400], x[:, 400:800])


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float64", "complex128"])
def test_negative_strides(dtype):
    x = cupy.arange(7 * 11 * 13).reshape(7, 11, 13).astype(dtype)
    for view in (x[::-1], x[:, ::-2, ::-3], x[::-1, ::-1, ::-1].T):
        assert cupy.array_equal(wideload.contiguous(view), view)


def test_check_takes_kernels_and_modules():
    source = """#include <cupy/complex.cuh>
    template <int At> __global__ void store(float4* c) { *(float4*)((float*)c + At + SKIP) = {}; }"""
    module = cupy.RawModule(code=source, options=("-DSKIP=1",), name_expressions=["store<4>"])
    assert [f.rule for f in wideload.check(module).findings] == ["misaligned"]
    kernel = cupy.RawKernel('extern "C" __global__ void fill(float* c) { c[threadIdx.x] = 0; }', "fill")
    assert wideload.check(kernel, strict=True).passed


def test_nvrtc_takes_the_headers():
    source = """#include <wideload/wideload.cuh>
    extern "C" __global__ void store(float* c) { wl::store_n(wl::global(c) + 1, float4{1, 2, 3, 4}, 3); }"""
    c = cupy.zeros(5, "float32")
    cupy.RawKernel(source, "store", options=("-std=c++17", "-I" + wideload.include_dir()))((1,), (1,), (c,))
    assert c.tolist() == [0, 1, 2, 3, 0]
