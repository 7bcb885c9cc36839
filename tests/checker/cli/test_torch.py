"""`-p` on the scripts that build PyTorch extensions. $PYTHON needs PyTorch, if only for the CPU."""

import os
import shutil
import subprocess
import unittest

from harness import TESTS, Case, causes, report, run

PYTHON = shutil.which(os.environ.get("PYTHON", "python3"))
FINDS_TORCH = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))"

LOADS = """import torch
from torch.utils import cpp_extension

first = cpp_extension.load("first", ["first.cpp", "first.cu"], extra_cuda_cflags=["-DOFFSET=5"])
kernel = "__global__ void k(float* c) { *(float4*)(c + 5 * threadIdx.x) = {}; }"
second = cpp_extension.load_inline("second", "", kernel, build_directory=".", no_implicit_headers=True)
second.run(torch.ones(4))
raise SystemExit("the script went on")
"""


@unittest.skipUnless(PYTHON and subprocess.call([PYTHON, "-c", FINDS_TORCH]) == 0, "needs PyTorch")
class Torch(Case):
    def test_setup_py_with_real_headers(self):
        checked = report("check", "-p", TESTS / "data/extension/setup.py")
        finding, slices = checked["findings"]
        self.assertIn("a slice of an array passes it", slices["evidence"][-1])
        self.assertEqual((finding["severity"], finding["kernel"][:12]), ("warning", "void wide<1>"))
        self.assertIn("add x.stride(0) % 4 == 0 to the test", finding["fix"])
        self.assertEqual(checked["summary"]["launches"], 3)
        ensured = {
            kernel["name"][:12]: [need["text"] for need in kernel["requirements"] if need.get("ensured")]
            for kernel in checked["kernels"]
        }
        self.assertEqual(ensured["void wide<0>"], ["out % 16 == 0", "pitch % 4 == 0", "cols % 4 == 0"])

    def test_load_and_load_inline(self):
        self.write("first.cu", "\n__global__ void k(float* c) { *(float4*)(c + OFFSET * threadIdx.x) = {}; }")
        checked = report("check", "-p", self.write("loads.py", LOADS))
        self.assertEqual(causes(checked), [("misaligned", 1), ("misaligned", 2)])

    def test_a_script_that_fails_is_refused(self):
        done = run("check", "-p", self.write("fails.py", "raise ValueError('no version')"))
        self.assert_refused(done, "fails.py", "ValueError: no version")
