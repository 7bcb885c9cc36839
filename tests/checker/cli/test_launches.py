"""What reading the host changes in reports, builds and diffs. launches/ has the forms of host code."""

import json
import os
import random
import shutil
import subprocess

from harness import NVCC, TESTS, Case, causes, line_by_line, report, run

KERNEL = """__global__ void wide(float* m, int pitch) {
  reinterpret_cast<float4*>(m + size_t(blockIdx.x) * pitch)[threadIdx.x] = {};
}
"""
GUARDED = "void clear(float* m, int cols) { if (cols % 4 == 0) wide<<<8, 32>>>(m, cols); }\n"
UNGUARDED = "void clear(float* m, int cols) { wide<<<8, 32>>>(m, cols); }\n"
NOTE = [("unproven-alignment", 2)]


class Launches(Case):
    def test_a_message_shows_both_places_and_the_condition(self):
        done = run("check", "cases/launcher-tests-one-of-two-widths.bad.cu")
        self.assertEqual(done.returncode, 1)
        self.assert_snapshot("launch.txt", done.stdout)

    def test_what_no_guard_settles_is_the_launchers(self):
        checked = report("check", self.write("unguarded.cu", KERNEL + UNGUARDED))
        self.assertEqual(checked["findings"][0]["launch"]["line"], 4)
        (launcher,) = checked["kernels"][0]["launchers"]
        self.assertEqual(launcher["name"], "clear(float*, int)")
        self.assertEqual(
            [need["text"] for need in launcher["requirements"]], ["cols % 4 == 0", "m % 16 == 0"]
        )

    def test_a_kernel_keeps_its_contract_unless_the_whole_build_is_read(self):
        source = self.write("guarded.cu", KERNEL + GUARDED)
        other = self.write(
            "other.cu", "__global__ void wide(float*, int);\n" + UNGUARDED.replace("clear", "f")
        )

        def build(*sources):
            commands = [{"directory": ".", "file": str(s), "command": f"nvcc -c {s}"} for s in sources]
            return self.write("compile_commands.json", json.dumps(commands))

        self.assertEqual(causes(report("check", source)), NOTE)
        whole = report("check", "-p", build(source))
        self.assertEqual((causes(whole), whole["summary"]["met_by_launches"]), ([], 1))
        self.assertEqual(causes(report("check", "-p", build(source), source)), NOTE)
        self.assertEqual(causes(report("check", "-p", build(source, other))), NOTE)

    def test_diff_fails_when_a_guard_is_lost(self):
        old, new = self.write("guarded.cu", KERNEL + GUARDED), self.write("unguarded.cu", KERNEL + UNGUARDED)
        baseline = self.scratch / "baseline.json"
        self.assertEqual(run("baseline", old, "-o", baseline).returncode, 0)
        self.assertEqual(causes(report("diff", baseline, new)), [("lost-guard", 1)])
        self.assertEqual(causes(report("diff", new, old)), [])
        self.assertEqual(causes(report("diff", baseline, old, "--no-host")), [])

    def test_host_code_that_cannot_be_read_is_said_and_counted(self):
        broken = 'void f(int n) { asm("" ::"i"(n)); }\n'
        done = run(
            "check", self.write("broken.cu", "static " + KERNEL + GUARDED + broken), "--format", "json"
        )
        self.assertIn("launches are not followed: its host code does not compile", done.stderr)
        checked = json.loads(done.stdout)
        self.assertEqual(causes(checked), NOTE)
        self.assertEqual([gap["question"] for gap in checked["summary"]["not_judged"]], ["launches"])

    def test_host_code_that_pruning_breaks_is_read_whole(self):
        """Only a conversion leads to Meters, so the operator is taken out."""
        unnamed = "struct Meters { Meters(int) {} };\n"
        unnamed += "enum class Unit { one };\ninline int operator+(Unit, Meters) { return 4; }\n"
        unnamed += "void g(float* m) { wide<<<8, 32>>>(m, Unit::one + 1); }\n"
        checked = report("check", self.write("converted.cu", "static " + KERNEL + unnamed))
        self.assertEqual((causes(checked), checked["summary"]["launches"]), ([], 1))

    def test_a_launch_that_is_not_followed_keeps_the_contract(self):
        table = "static decltype(&wide) table[] = {wide};\n"
        table += "void f(float* m, int i) { table[i]<<<8, 32>>>(m, i); }\n"
        checked = report(
            "check", self.write("table.cu", "static " + KERNEL + GUARDED + table), "--not-judged"
        )
        self.assertEqual(causes(checked), NOTE)
        self.assertEqual(
            [(line["question"], line["line"]) for line in checked["not_judged"]], [("launches", 6)]
        )

    def test_each_gcc_at_hand_gives_the_same(self):
        """$WIDELOAD_HOST_COMPILERS names more of them."""
        names = [f"g++-{version}" for version in range(9, 16)] + os.environ.get(
            "WIDELOAD_HOST_COMPILERS", ""
        ).split()
        usual = os.path.realpath(shutil.which("g++"))
        sources = sorted((TESTS / "launches").glob("*.cu"))
        expected = line_by_line(report("check", *sources))
        self.assertGreater(len(expected), 20)
        for compiler in {os.path.realpath(shutil.which(name) or usual) for name in names} - {usual}:
            with self.subTest(compiler):
                found = line_by_line(report("check", *sources, "--", "-ccbin", compiler))
                self.assertEqual(
                    [(f["line"], f["severity"]) for f in found],
                    [(f["line"], f["severity"]) for f in expected],
                )


def random_number(dice, depth):
    if depth == 0:
        return dice.choice(["a", "b", "s.x", "*q", "3", "4", "8"])
    left, right = random_number(dice, depth - 1), random_number(dice, depth - 1)
    forms = [
        f"{left} + {right}",
        f"{left} * {right}",
        f"{left} / 4 * 4",
        f"({left} + 3) & ~3",
        f"int(unsigned({left}) % 8)",
    ]
    forms += [f"std::min({left}, {right})", f"{random_test(dice)} ? {left} : {right}", f"twice({left})"]
    return f"({dice.choice(forms)})"


def random_test(dice):
    value = random_number(dice, 0)
    test = dice.choice(
        [f"{value} % 4 == 0", f"{value} % 4 == 0", f"({value} & 1) != 0", f"{value} > 5", f"{value} == a"]
    )
    return test if dice.random() < 0.6 else f"({test} {dice.choice(['&&', '||'])} {random_test(dice)})"


def random_statement(dice):
    change = f"{dice.choice(['a', 'b', 's.x', '*q'])} = {random_number(dice, 1)};"
    test = random_test(dice)
    forms = [change, f"if (!({test})) return;", f"if ({test}) {change}", f"if ({test}) q = &s.x;"]
    return dice.choice([*forms, f"for (int i = 0; i < 3; ++i) {change}", f"[&] {{ {change} }}();"])


class RandomLaunchers(Case):
    """Each is also run on the host, with a stand-in that counts the launches which break the contract."""

    HEAD = """#include <algorithm>
#include <cstdio>
struct Pair { int x, y; };
static int twice(int x) { return 2 * x; }
"""
    KERNELS = """#define LAUNCH(k, pitch) k<<<2, 32>>>(m, pitch)
#define KERNEL(k) static __global__ void k(float* m, int n) { *(float4*)(m + size_t(blockIdx.x) * n) = {}; }
"""
    STAND_INS = """static int broken, kept;
#define LAUNCH(k, pitch) ++((pitch) % 4 != 0 ? broken : kept)
#define KERNEL(k)
"""

    def test_no_verdict_is_refuted_by_a_run(self):
        dice, count = random.Random(15), int(os.environ.get("WIDELOAD_SEEDS", "120"))
        launchers = "".join(
            f"KERNEL(k{n}) void f{n}(float* m, int a, int b, Pair s) {{ int* q = &b; "
            f"{' '.join(random_statement(dice) for _ in range(3))} "
            f"LAUNCH(k{n}, {random_number(dice, 1)}); }}\n"
            for n in range(count)
        )
        main = f"""int main() {{ for (auto f : {{{", ".join(f"f{n}" for n in range(count))}}}) {{
  broken = kept = 0;
  for (int i = 0; i < 4096; ++i) f(nullptr, i % 16, i / 16 % 16, {{i / 256, 0}});
  std::printf("%d %d\\n", broken, kept); }} }}"""
        host = self.write("host.cpp", self.HEAD + self.STAND_INS + launchers + main)
        subprocess.run(["g++", "-fwrapv", "-w", host, "-o", self.scratch / "host"], check=True)
        runs = subprocess.run([self.scratch / "host"], check=True, capture_output=True, text=True).stdout
        checked = report(
            "check",
            self.write("random.cu", self.HEAD + self.KERNELS + launchers),
            "--sass",
            "never",
            "--",
            "-w",
        )
        verdicts = {f["kernel"].split("(")[0]: f["severity"] for f in checked["findings"]}
        for n, line in enumerate(runs.splitlines()):
            broken, kept = map(int, line.split())
            with self.subTest(launchers.splitlines()[n]):
                self.assertTrue(f"k{n}" in verdicts or broken == 0)
                self.assertTrue(verdicts.get(f"k{n}") != "error" or (broken > 0 and kept == 0))
        self.assertGreater(count - len(verdicts), count // 5)
        self.assertIn("error", verdicts.values())


class Cache(Case):
    def test_a_second_run_starts_no_compiler_until_a_header_changes(self):
        log = self.scratch / "log"
        compiler = self.write("bin/nvcc", f'#!/bin/sh\necho >>"{log}"\nexec "{NVCC}" "$@"\n')
        compiler.chmod(0o755)
        self.write("a b/wide.cuh", "static " + KERNEL + GUARDED)
        source = self.write("cached.cu", '#include "a b/wide.cuh"\n')
        cache = self.scratch / "cache"

        def check():
            log.write_text("")
            done = run(
                "check",
                source,
                "--strict",
                "--nvcc",
                compiler,
                env={**os.environ, "WIDELOAD_CACHE": str(cache)},
            )
            return done.returncode, log.read_text() != ""

        self.assertEqual(check(), (0, True))
        self.assertEqual(check(), (0, False))
        self.write("a b/wide.cuh", "static " + KERNEL + GUARDED.replace("% 4", "% 2"))
        self.assertEqual(check(), (1, True))
        for entry in cache.iterdir():
            entry.write_bytes(entry.read_bytes().replace(b"v4", b"v2")[:-1])
        self.assertEqual(check(), (1, True))
