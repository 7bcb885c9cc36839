"""What the package does with no GPU and no framework."""

import subprocess
import sys
from pathlib import Path

import pytest

import wideload
from wideload import _operations, _shapes
from wideload._layout import Layout

STORE = """extern "C" __global__ void store(float* c, int at) {
  *reinterpret_cast<float4*>(c + at) = {};  // naïve
}"""

PTX = """.version 8.0
.target sm_80
.address_size 64
.visible .entry fill() {
  .shared .align 16 .b8 tile[64];
  .reg .b32 %r;
  mov.b32 %r, 0;
  st.volatile.shared.v4.b32 [tile+4], {%r, %r, %r, %r};
  ret;
}
"""


def test_import_loads_no_framework_and_noextension():
    heavy = "{'torch', 'cupy', 'numpy', 'wideload._core'}"
    subprocess.run(
        [sys.executable, "-c", f"import sys, wideload; assert not {heavy} & set(sys.modules)"], check=True
    )


def test_extension_loads_without_a_gpu_or_a_cublas():
    program = "import wideload._core; assert 'cublas' not in open('/proc/self/maps').read()"
    subprocess.run([sys.executable, "-c", program], check=True)
    with pytest.raises(TypeError, match="incompatible"):
        _operations.extension().copy(None, None, 0)


def test_layouts_are_sliced_as_arrays_are():
    layout = Layout(1000, 2, (3, 4, 5), (20, 5, -1), 2)
    assert layout.narrowed(2, 1, 3) == (998, 2, (3, 4, 3), (20, 5, -1), 2)
    assert layout.with_first(1) == (1000, 2, (4, 3, 5), (5, 20, -1), 2)
    assert layout.repeated((7, 8)) == (1000, 2, (7, 8), (0, 0), 2)


def test_command_runs_as_a_module():
    result = subprocess.run(
        [sys.executable, "-m", "wideload", "rule", "misaligned"], capture_output=True, text=True
    )
    assert result.returncode == 0 and "misaligned" in result.stdout


def test_check_takes_source_and_assumptions():
    assert [(f.rule, f.file, f.line) for f in wideload.check(STORE).findings] == [
        ("unproven-alignment", "kernel.cu", 2)
    ]
    assert wideload.check(STORE, assume="at%4==0", strict=True, block=(32, 8)).passed
    report = wideload.check("\ufeff" + STORE.replace("\n", "\r\n"), assume=["at=5"])
    assert not report.passed and "kernel.cu:2: error" in str(report)


def test_check_takes_ptx_and_paths(tmp_path):
    path = tmp_path / "café -x.ptx"
    path.write_text(PTX)
    for kernel in (PTX, path):
        assert [(f.rule, f.severity) for f in wideload.check(kernel).findings] == [("misaligned", "error")]


def test_check_finds_the_headers():
    assert Path(wideload.include_dir(), "wideload", "wideload.cuh").is_file()
    source = """#include <wideload/wideload.cuh>
    __global__ void store(float* c, int at) { wl::store_n(wl::global(c) + at, float4{}); }"""
    assert wideload.check(source).passed


def test_check_says_why_it_cannot():
    with pytest.raises(wideload.CheckError, match="undeclared_name"):
        wideload.check("__global__ void f() { undeclared_name(); }")
    with pytest.raises(TypeError, match="cannot check a int"):
        wideload.check(3)


def test_functions_name_what_is_no_array():
    with pytest.raises(TypeError, match="dst is a list"):
        wideload.copy([1], [2])


def test_shapes():
    assert _shapes.multiplied((5, 1, 2, 3), (7, 3, 4)) == [5, 7, 2, 4]
    assert _shapes.concatenated([(2, 3), (2, 0), (2, 4)], -1) == [2, 7]
    assert _shapes.taken((2, 3, 4), (5, 6), -2) == [2, 5, 6, 4]
    assert _shapes.padded((2, 3), *_shapes.split_widths([(1, 0), (2, 3)], 2)) == [3, 8]


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (_shapes.multiplied, [(2, 3), (4, 5)], "columns of a"),
        (_shapes.multiplied, [(3,), (3, 5)], "2 dimensions"),
        (_shapes.multiplied, [(2, 2, 3), (3, 3, 5)], "broadcast"),
        (_shapes.concatenated, [[(2, 3), (2, 4)], 0], r"arrays\[1\] has \(2, 4\)"),
        (_shapes.concatenated, [[(2, 3)], 2], "axis 2"),
        (_shapes.split_widths, [(1, 1), 2], "a pair"),
        (_shapes.split_widths, [[(1, -1)], 1], "negative"),
    ],
)
def test_shape_errors_name_their_cause(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)
