"""What is checked is what the build ships, and whatever was not analysed is never status 0."""

import json
import signal
import subprocess
import time

from harness import NVCC, WIDELOAD, Case, causes, report, run

FAULT = "*(float4*)c = v; *(float4*)(c + 5) = v;"
FINE = "__global__ void fine(float* c) { c[threadIdx.x] = 1; }\n"
ADD = (
    "__device__ inline float add(float x, int i) "
    '{ asm("add.f32 %0, %0, %1;" : "+f"(x) : "r"(i)); return x; }\n'
)


def faulty_if(condition):
    return f"__global__ void k(float* c, float4 v) {{\n#if {condition}\n{FAULT}\n#endif\n*c = 1; }}\n"


class NoSilentPass(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.write("fine.cu", FINE)
        cls.write("five.cu", faulty_if("1"))
        cls.write("old-card.cu", faulty_if("__CUDA_ARCH__ < 800"))
        cls.compile("-arch=sm_90", "-c", "fine.cu")
        cls.compile("-gencode=arch=compute_90,code=sm_90", "-c", "five.cu", "-o", "a member without ptx.o")

    @classmethod
    def compile(cls, *arguments):
        subprocess.run([NVCC, *arguments], cwd=cls.scratch, check=True)

    def check(self, *arguments):
        return run("check", *arguments, cwd=self.scratch)

    def faulty_archs(self, *arguments):
        findings = report("check", *arguments, cwd=self.scratch)["findings"]
        return [f["arch"] for f in findings if f["rule"] == "misaligned"]

    def build(self, file, command):
        entry = {"directory": str(self.scratch), "file": file, "command": command}
        return "-p", self.write("build/compile_commands.json", json.dumps([entry])).parent

    def test_the_builds_own_architecture(self):
        for flags, archs in [
            ("-gencode arch=compute_75,code=sm_80", ["sm_80"]),
            ("-arch=compute_75 -code=sm_86", ["sm_86"]),
            ("", ["sm_75"]),
            ("-arch=sm_75 -lto -dc", ["sm_75"]),
            ("-arch=sm_80", []),
        ]:
            with self.subTest(flags):
                build = self.build("old-card.cu", f"nvcc {flags} -c old-card.cu")
                self.assertEqual(self.faulty_archs(*build), archs)
        self.assertEqual(self.faulty_archs("old-card.cu", "--", "-arch=sm_75"), ["sm_75"])

    def test_architectures_that_are_left_out_are_named(self):
        codes = "-gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_90,code=sm_90"
        build = self.build("old-card.cu", f"nvcc {codes} -c old-card.cu")
        self.assertIn("`--arch all` also checks the code for sm_75", self.check(*build).stderr)
        self.assertEqual(self.faulty_archs(*build, "--arch=all"), ["sm_75"])

    def test_code_for_a_family_or_for_one_card(self):
        self.write("family.cu", faulty_if("defined __CUDA_ARCH_FAMILY_SPECIFIC__"))
        self.compile("-arch=sm_100f", "-fatbin", "family.cu")
        self.assertEqual(self.faulty_archs("family.fatbin"), ["sm_100f"])
        self.assertEqual(self.faulty_archs("family.fatbin", "--arch=sm_103"), ["sm_103"])
        self.write("card.cu", faulty_if("defined __CUDA_ARCH_SPECIFIC__"))
        self.compile("-arch=sm_90a", "-fatbin", "card.cu")
        self.assertEqual(self.faulty_archs("card.fatbin", "--arch=sm_90"), ["sm_90a"])

    def test_other_spellings_of_cuda(self):
        self.write("five.cpp", faulty_if("1"))
        self.assertEqual(self.faulty_archs(*self.build("five.cpp", "nvcc -x cu five.cpp")), ["sm_75"])
        for command in "absent/clang++ -xcuda -c five.cpp", "nvc++ -cuda -c five.cpp":
            self.assert_refused(self.check(*self.build("five.cpp", command)), "five.cpp: ")

    def test_a_check_writes_nothing_into_the_build(self):
        flags = "-forward-unknown-to-host-compiler -Wp,-MMD,a.d,-DONE=1 -Xcompiler=-MD,-MF,b.d,-DTWO=2"
        self.write("macros.cu", faulty_if("ONE + TWO == 3"))
        self.assertEqual(self.faulty_archs(*self.build("macros.cu", f"nvcc {flags} -c macros.cu")), ["sm_75"])
        self.assertEqual(list(self.scratch.glob("*.d")), [])

    def test_a_cut_anywhere_in_an_object_or_an_archive(self):
        subprocess.run(["ar", "rc", "whole.a", "fine.o"], cwd=self.scratch, check=True)
        for name in "fine.o", "whole.a":
            whole = (self.scratch / name).read_bytes()
            for length in 30, 700, len(whole) // 2, len(whole) - 9:
                with self.subTest(name=name, length=length):
                    self.write(f"cut/{name}", whole[:length])
                    self.assert_refused(
                        self.check("--sass=never", "fine.o", "cut"), f"cut/{name}", "truncated"
                    )

    def test_a_member_without_ptx(self):
        subprocess.run(
            ["ar", "rc", "mixed.a", "fine.o", "a member without ptx.o"], cwd=self.scratch, check=True
        )
        for sass in "auto", "never":
            done = self.check("mixed.a", "--sass", sass)
            self.assert_refused(done, "mixed.a(a member without ptx.o): holds no PTX")

    def test_a_thin_archive(self):
        subprocess.run(["ar", "rcT", "thin.a", "fine.o"], cwd=self.scratch, check=True)
        self.assert_refused(self.check("thin.a"), "thin.a: is a thin archive")

    def test_intermediate_code(self):
        self.compile("-arch=sm_90", "-dlto", "-dc", "five.cu", "-o", "device-lto.o")
        self.compile("-arch=sm_90", "-Xcompiler=-flto", "-c", "five.cu", "-o", "host-lto.o")
        for name in "device-lto.o", "host-lto.o":
            self.assertIn(self.check("fine.o", name).returncode, (1, 2), name)

    def test_a_unit_that_lacks_the_chosen_architecture_is_still_read(self):
        self.compile("-arch=sm_100", "-c", "five.cu", "-o", "newer.o")
        subprocess.run(["ar", "rc", "two.a", "fine.o", "newer.o"], cwd=self.scratch, check=True)
        self.assertEqual(self.faulty_archs("two.a", "--arch=sm_90"), ["sm_100"])

    def test_a_source_without_kernels_fails_only_alone(self):
        self.write("host.cu", "void host_only() {}")
        done = self.check("fine.o", "host.cu")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("note: host.cu: holds no kernel", done.stderr)
        self.assert_refused(self.check("host.cu"), "host.cu: holds no kernel")

    def test_letter_case(self):
        self.write("upper/FIVE.CU", faulty_if("1"))
        self.compile("-arch=sm_80", "-ptx", "five.cu", "-o", "upper/FIVE.PTX")
        self.assertEqual(self.faulty_archs("upper"), ["sm_90", "sm_80"])

    def test_a_folder_named_like_the_toolkits(self):
        for folder in "app-linux/include", "bin/../targets/x86_64-linux/include", "include/cccl":
            (self.scratch / "bin").mkdir(exist_ok=True)
            self.write(f"{folder}/add.cuh", ADD)
            kernel = "__global__ void k(float* x) { *x = add(*x, threadIdx.x); }"
            source = self.write("add.cu", f'#include "{folder}/add.cuh"\n{kernel}')
            self.assertEqual(causes(report("check", source)), [("operand-type", 1)], folder)

    def test_a_finding_stands_outside_excluded_folders(self):
        self.write("vendored/wideload.toml", 'exclude = ["third_party"]')
        self.write(
            "vendored/third_party/vec.h",
            "\n\n__device__ inline float twice(const float& x) { return 2 * x; }",
        )
        kernel = (
            "__global__ void k(float* to, float* from) { to[threadIdx.x] = twice(from[32 * threadIdx.x]); }"
        )
        source = self.write("vendored/k.cu", f'#include "third_party/vec.h"\n{kernel}')
        self.assertEqual(causes(report("check", source)), [("uncoalesced", 2)])

    def test_a_kernel_table_that_matches_nothing(self):
        self.write("tables/wideload.toml", '[[kernel]]\nname = "Fine"\nblock = [32]')
        self.write("tables/fine.o", (self.scratch / "fine.o").read_bytes())
        self.assert_refused(self.check("tables"), "'Fine' matches no kernel")
        self.assert_refused(self.check("fine.o", "--config=tables/wideload.toml"), "'Fine' matches no kernel")
        one_file = self.check("tables/fine.o")  # The table may be for another of the project's files.
        self.assertEqual(one_file.returncode, 0)
        self.assertIn("'Fine' matches no kernel of this run", one_file.stderr)

    def test_a_run_that_cannot_start_keeps_its_format(self):
        bad = self.write("bad.toml", "strict = ")
        for command in "check", "diff", "inspect":
            done = run(command, "fine.o", "fine.o", "--config", bad, "--format=json")
            self.assertEqual(done.returncode, 2)
            self.assertIn("bad.toml", json.loads(done.stdout)["summary"]["failures"][0])
        sarif = json.loads(run("check", "fine.o", "--config", bad, "--format=sarif").stdout)["runs"][0]
        self.assertFalse(sarif["invocations"][0]["executionSuccessful"])
        for rule in sarif["tool"]["driver"]["rules"]:
            self.assertRegex(rule["fullDescription"]["text"], r"^.{20,1023}\.$")

    def test_a_full_standard_error_changes_no_status(self):
        with open("/dev/full", "w") as full:
            for name, status in ("fine.o", 0), ("absent.o", 2):
                done = subprocess.run(
                    [WIDELOAD, "check", self.scratch / name], stdout=subprocess.DEVNULL, stderr=full
                )
                self.assertEqual(done.returncode, status)

    def test_a_baseline_replaces_only_a_baseline_and_keeps_its_mode(self):
        def save(path):
            return run("baseline", self.scratch / "fine.o", "-o", path)

        script = self.write("script.sh", 'name="wideload-baseline"')
        self.assert_refused(save(script), "not a baseline")
        self.assertEqual(script.read_text(), 'name="wideload-baseline"')
        conflicted = self.write("old.json", '{\r\n  "format": "wideload-baseline",\r\n<<<<<<< ours')
        conflicted.chmod(0o640)
        self.assertEqual(save(conflicted).returncode, 0)
        self.assertEqual(conflicted.stat().st_mode & 0o777, 0o640)

    def test_the_first_interrupt_ends_a_long_analysis(self):
        body = "mad.lo.u32 r, r, r, 5; cvt.u64.u32 a, r; st.global.u32 [a], r;\n" * 400_000
        head = ".version 8.0\n.target sm_90\n.entry k() { .reg .u32 r; .reg .u64 a; mov.u32 r, %tid.x;\n"
        with subprocess.Popen(
            [WIDELOAD, "check", "--sass=never", self.write("long.ptx", head + body + "}")],
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(1), -signal.SIGINT)
