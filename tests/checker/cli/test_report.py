"""The order of findings, one for each cause, and the comments that suppress them."""

from harness import Case, causes, report, run

SOURCE = """__global__ void records(float* a, float* b, float* c) {
  a[threadIdx.x * 91] = 1;
  b[threadIdx.x * 91] = 2;
  c[threadIdx.x * 91] = 3;
}
__global__ void in_a_loop(float* a, int n) {
#pragma unroll 1
  for (int i = 0; i < n; ++i) a[threadIdx.x * 64 + i * 8192] = 1;
}
__global__ void contract(float* m, int pitch) { *(float4*)(m + blockIdx.x * pitch) = {}; }
__global__ void fault(float* c) { *(float4*)(c + 5 * threadIdx.x) = {}; }
"""

COMMENTS = """// wideload: ignore-kernel(uncoalesced)
template <int N>
__global__ void whole(float* a, float* b) {
  a[threadIdx.x * N] = 1;
  b[threadIdx.x * 2 * N] = 1;
}
template __global__ void whole<32>(float*, float*);
__global__ void next(float* a, float* b) {
  // wideload: ignore-next-line(bank-conflict, uncoalesced)
  a[threadIdx.x * 32] = 1;
  b[threadIdx.x * 64] = 1;
}
static __global__ void wide(float* p) { *(float4*)p = {}; }
void launch(float* p) { wide<<<1, 1>>>(p + 1); }  // wideload: ignore(unproven-alignment)
"""


class Report(Case):
    def test_one_table_and_one_habit_are_one_finding_each_for_all_kernels(self):
        source = "__constant__ float gains[8];\n"
        for n in range(3):
            source += (
                f"__global__ void pick{n}(float* out, int level) {{ out[threadIdx.x] = gains[level]; }}\n"
            )
            source += f"__global__ void fill{n}(float* out, size_t n) {{\n"
            source += "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  if (i < n) out[i] = 0;\n}\n"
        findings = report("check", self.write("habits.cu", source))["findings"]
        self.assertEqual(
            [(finding["rule"], len(finding["other_lines"])) for finding in findings],
            [("out-of-bounds", 2), ("index-overflow", 2)],
        )

    def test_faults_come_first_and_then_the_dearest(self):
        findings = report("check", self.write("ranked.cu", SOURCE))["findings"]
        self.assertEqual([finding["line"] for finding in findings], [11, 10, 8, 2])
        self.assertEqual([place["line"] for place in findings[-1]["other_lines"]], [3, 4])

    def test_a_struct_is_one_cause_for_all_its_kernels(self):
        kernel = "__global__ void k{}(float* a, pair* p) {{ pair v = p[threadIdx.x]; *a = v.x * v.y; }}\n"
        source = self.write(
            "struct.cu", "struct pair { float x, y; };\n" + "".join(map(kernel.format, range(3)))
        )
        (finding,) = report("check", source)["findings"]
        self.assertEqual((len(finding["other_lines"]), len(finding["other_kernels"])), (2, 2))

    def test_a_long_report_ends_with_a_summary(self):
        kernels = "".join(
            f"__global__ void k{n}(float* a) {{ a[threadIdx.x * 64] = 1; }}\n" for n in range(7)
        )
        text = run("check", self.write("long.cu", SOURCE + kernels)).stdout
        self.assertIn("the same cause is on lines 3 and 4\n", text)
        self.assertEqual(text.splitlines()[-2], "by rule: 9 uncoalesced, 1 misaligned, 1 unproven-alignment")

    def test_comments_suppress_a_kernel_the_next_line_and_a_launch(self):
        checked = report("check", self.write("comments.cu", COMMENTS))
        self.assertEqual((causes(checked), checked["summary"]["suppressed"]), ([("uncoalesced", 11)], 4))
