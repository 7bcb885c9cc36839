"""Names, sizes and alignments come from the compiler."""

import re

from harness import Case, nvcc, report, run

SOURCE = """
#include <cuda_fp8.h>
namespace c10 { struct alignas(2) Half { unsigned short x; }; }
template <int N> struct alignas(4 * N) pack { float x[N]; };
struct loose { float x[4]; };
struct base { int rows; };
struct matrix : base {
  float* data;
  int pitch;
  struct { long strides[2][2]; } layout;
  union { int u; float f; };
};
class owner { struct alignas(16) secret { int x[4]; }; public: using type = secret; };
namespace { struct alignas(16) hidden { int x[4]; }; }
#define KERNEL(name) __global__ void name##_kernel(float* made, int step)

__global__ void halves(c10::Half* p) { *(uint4*)p = {}; }
__global__ void bytes(__nv_fp8_e4m3* p) { *(unsigned*)p = 0; }
__global__ void packs(pack<4>* a, pack<2>* b, loose* c, owner::type* d) {
  *(uint4*)a = *(uint4*)b = *(uint4*)c = *(uint4*)d = {};
}
namespace { __global__ void unnamed(hidden* p) { *(uint4*)p = {}; } }
extern "C" __global__ void plain(pack<4>* a, loose* c) { *(uint4*)a = *(uint4*)c = {}; }
__global__ void fields(matrix m) { *(float4*)(m.data + blockIdx.x * m.pitch) = {}; }
__global__ void nested(float* p, matrix m) {
  *(float2*)(p + m.layout.strides[1][0]) = {};
  *(float2*)(p + m.rows) = {};
  *(float2*)(p + m.u) = {};
}
struct peers { int count; float* to[4]; int at[4]; };
__global__ void indexed(const __grid_constant__ peers all, float* p, int rank) {
  *(float2*)(p + all.at[rank]) = {};
}
template <class... Steps> __global__ void variadic(float* p, Steps... steps) {
  ((*(float2*)(p + steps) = {}), ...);
}
template __global__ void variadic(float*, int, long);
KERNEL(macro) { *(float4*)(made + step) = {}; }
template <class F> __global__ void apply(F f, loose* p) { f(p); }
void launch(int at) {
  unnamed<<<1, 1>>>(nullptr);
  apply<<<1, 1>>>([=] __device__(loose* p) { *(float2*)(p->x + at) = {}; }, nullptr);
}
"""


def needs(checked):
    """Each kernel's requirements, with a ! on those that the parameter's type does not promise."""
    return {
        re.search(r"(\w+)[<(]|\w+$", kernel["name"])[0].rstrip("<("): {
            need["text"] + "!" * need["type_promises_less"]
            for need in kernel["requirements"]
            if "%" in need["text"]
        }
        for kernel in checked["kernels"]
    }


class Types(Case):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.source = cls.write("types.cu", SOURCE)
        cls.field = cls.write(
            "field.cu",
            "struct matrix { float* data; int rows, pitch; };\n"
            "__global__ void clear(matrix m) { *(float4*)(m.data + blockIdx.x * m.pitch) = {}; }",
        )

    def test_both_front_ends(self):
        for arch in "sm_90", "sm_100":
            checked = report(
                "check", self.source, "--arch", arch, "--", "--extended-lambda", "-Xptxas", "-O3"
            )
            self.assertEqual(
                needs(checked),
                {
                    "halves": {"p % 16 == 0!"},
                    "bytes": {"p % 4 == 0!"},
                    "packs": {"a % 16 == 0", "b % 16 == 0!", "c % 16 == 0!", "d % 16 == 0"},
                    "unnamed": {"p % 16 == 0"},
                    "plain": {"a % 16 == 0", "c % 16 == 0!"},
                    "fields": {"m.data % 16 == 0!", "m.pitch % 4 == 0"},
                    "nested": {
                        "p % 8 == 0!",
                        "m.layout.strides[1][0] % 2 == 0",
                        "m.rows % 2 == 0",
                        "m.u % 2 == 0",
                    },
                    "indexed": {"p % 8 == 0!", "all.at[rank] % 2 == 0"},
                    "variadic": {"p % 8 == 0!", "steps[0] % 2 == 0", "steps[1] % 2 == 0"},
                    "macro_kernel": {"made % 16 == 0!", "step % 4 == 0"},
                    "apply": {"p % 8 == 0!", "f.at % 2 == 0"},
                },
            )

    def test_a_field_is_assumed_by_its_name_or_its_offset(self):
        for name in "m.pitch", "m.byte12":
            self.assertEqual(run("check", "--strict", self.field, f"--assume={name}%4==0").returncode, 0)
        self.assertIn("you assume m.pitch == 5", run("check", self.field, "--assume=m.byte12=5").stdout)
        self.assert_refused(run("check", self.field, "--assume=m.ptich=4"), "m.ptich")

    def test_compiled_code_has_fields_only_with_debug_information(self):
        for flag, name in ("-G", "m.pitch"), ("-lineinfo", "m.byte12"):
            nvcc("-ptx", flag, self.field, "-o", self.scratch / "field.ptx")
            self.assertEqual(run("check", self.scratch / "field.ptx", f"--assume={name}=4").returncode, 0)

    def test_source_that_refuses_a_debug_build_is_still_checked(self):
        source = self.write(
            "release.cu", "#ifdef __CUDACC_DEBUG__\n#error no\n#endif\n" + self.field.read_text()
        )
        done = run("check", source)
        self.assertIn("does not compile with -G", done.stderr)
        self.assertIn("m.byte12 % 4 == 0", done.stdout)
