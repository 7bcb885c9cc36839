"""Every operand that reaches memory is judged, or counted."""

from harness import Case, causes, report

HEAD = ".version 8.0\n.target sm_90\n.address_size 64\n"


class Instructions(Case):
    maxDiff = None

    def check(self, off):
        checked = report("check", "data/instructions.cu", "--arch=sm_100a", "--", f"-DOFF={off}")
        failing = [f for f in checked["findings"] if f["severity"] != "note"]
        return checked, sorted((f["kernel"].split("(")[0], f["rule"], f["severity"]) for f in failing)

    def test_each_operand_that_is_off_is_an_error(self):
        checked, failing = self.check(1)
        names = sorted(kernel["name"] for kernel in checked["kernels"] if kernel["name"] != "quiet")
        self.assertEqual(failing, [(name, "misaligned", "error") for name in names])

    def test_the_right_ones_pass_and_the_rest_are_counted(self):
        checked, failing = self.check(0)
        self.assertEqual(failing, [])
        self.assertEqual(
            {
                gap["reason"]: gap["count"]
                for gap in checked["summary"]["not_judged"]
                if gap["question"] == "alignment"
            },
            {"tensor-map copies": 2, "tensor memory": 2, "operands that a matrix descriptor places": 1},
        )

    def test_a_size_from_a_parameter_is_a_requirement(self):
        copy = "cp.async.bulk.prefetch.L2.global [%0], %1;"
        source = self.write(
            "size.cu", f'__global__ void k(float4* p, int n) {{ asm("{copy}" :: "l"(p), "r"(4 * n)); }}'
        )
        self.assertIn("needs n % 4 == 0", report("check", source)["findings"][0]["message"])
        self.assertEqual(causes(report("check", source, "--assume=n=6")), [("misaligned", 1)])

    def test_a_pointer_is_in_the_space_that_it_is_declared_for(self):
        def rules(declared, used):
            kernel = (
                f".entry k(.param .u64 .ptr .{declared} .align 4 p) {{ .reg .u64 a;\nld.param.u64 a, [p];"
            )
            path = self.write("pointer.ptx", f"{HEAD}{kernel} st.{used}.u32 [a], 0; }}")
            return [rule for rule, _ in causes(report("check", path))]

        self.assertEqual(rules("shared", "shared") + rules("global", "global"), [])
        self.assertEqual(rules("shared", "global") + rules("global", "shared"), ["wrong-space"] * 2)

    def test_an_instruction_from_a_newer_ptx_is_counted(self):
        path = self.write("new.ptx", HEAD + ".entry k() { .reg .u64 a; mov.u64 a, 0; teleport.global [a]; }")
        reasons = [gap["reason"] for gap in report("check", path, "--sass=never")["summary"]["not_judged"]]
        self.assertIn("instructions or forms of address that are not known", reasons)
