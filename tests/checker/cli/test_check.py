import os
import pty
import subprocess

from harness import ROOT, TESTS, WIDELOAD, Case, line_by_line, nvcc, report, run


def found(*arguments):
    return [(f["severity"], f["rule"], f["line"]) for f in line_by_line(report("check", *arguments))]


def on_a_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm", **variables}
    subprocess.run([WIDELOAD, *arguments], stdout=theirs, env=environment, check=True)
    text = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    return text


NOTES = [("note", "tail-overrun", 1), ("note", "unproven-alignment", 1)]


class Check(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.rows, cls.warps = cls.scratch / "rows.ptx", cls.scratch / "warps.ptx"
        for ptx in cls.rows, cls.warps:
            nvcc("-ptx", "-lineinfo", TESTS / f"data/{ptx.stem}.cu", "-o", ptx)

    def test_text_of_the_demo(self):
        done = run("check", "examples/five_problems.cu", cwd=ROOT)
        self.assertEqual(done.returncode, 1)
        self.assert_snapshot("check.txt", done.stdout)

    def test_the_corrected_demo_is_clean(self):
        done = run("check", "--strict", "examples/five_problems_fixed.cu", "--", "-Iinclude", cwd=ROOT)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertNotIn("promises less", done.stdout)

    def test_json(self):
        self.assert_snapshot("check.json", run("check", self.rows, "--format", "json").stdout)

    def test_text_says_a_cause_once_for_all_instances_and_architectures(self):
        self.assert_snapshot(
            "rows.txt", run("check", self.rows, "--arch", "sm_90", "--arch", "sm_100").stdout
        )

    def test_a_pitch_in_bytes_is_one_cause_for_elements_and_one_a_line_for_vectors(self):
        source = self.write(
            "pitched.cu",
            """template <class T> __global__ void k(T* out, const char* a, const char* b, int pitch) {
              out[threadIdx.x] = ((const T*)(a + blockIdx.x * pitch))[threadIdx.x];
              out[threadIdx.x + 256] = ((const T*)(a + blockIdx.y * pitch))[threadIdx.x];
              out[threadIdx.x + 512] = ((const T*)(b + blockIdx.y * pitch))[threadIdx.x];
            }
            template __global__ void k(TYPE*, const char*, const char*, int);""",
        )
        for element, lines in ("float", [2, 4]), ("float4", [2, 3, 4]):
            expected = [("note", "unproven-alignment", line) for line in lines]
            self.assertEqual(found(source, "--", f"-DTYPE={element}"), expected)

    def test_notes_fail_only_when_strict(self):
        self.assertEqual(run("check", self.rows).returncode, 0)
        self.assertEqual(run("check", self.rows, "--strict").returncode, 1)

    def test_assumptions_clear_requirements(self):
        self.assertEqual(found(self.rows, "--assume", "pitch % 4 == 0"), NOTES[:1])
        self.assertEqual(found(self.rows, "--assume", "pitch=1000", "--assume", "n%8==4"), [])
        self.assertEqual(found(self.rows, "--assume", "pitch%2==0", "--assume", "n%2==0"), NOTES)

    def test_assumptions_that_contradict_make_errors(self):
        for fact, rule in [
            ("pitch=1001", "misaligned"),
            ("pitch%4==2", "misaligned"),
            ("rows%16==4", "misaligned"),
            ("n=1001", "tail-overrun"),
            ("n%2==1", "tail-overrun"),
        ]:
            with self.subTest(fact):
                self.assertIn(("error", rule, 1), found(self.rows, "--assume", fact))

    def test_no_error_rests_on_a_guessed_block(self):
        for options, severities in (
            ((), ["warning"]),
            (("--block", "32,8"), ["error"]),
            (("--block", "32"), []),
        ):
            self.assertEqual(
                [s for s, rule, _ in found(self.warps, *options) if rule == "misaligned"], severities
            )

    def test_open_questions_by_line(self):
        self.assertNotIn("not_judged", report("check", "data/warps.cu"))
        listed = report("check", "data/warps.cu", "--not-judged")
        self.assertIn(
            (6, "store to out", "data-dependent addresses"),
            [(n["line"], n["access"], n["reason"]) for n in listed["not_judged"]],
        )
        self.assertEqual(
            *(sum(n["count"] for n in part["not_judged"]) for part in (listed, listed["summary"]))
        )
        self.assertIn(
            "data/warps.cu:6: not judged: sectors and banks of store to out",
            run("check", "data/warps.cu", "--not-judged").stdout,
        )

    def test_pictures(self):
        self.assert_snapshot("picture.txt", run("inspect", self.warps, "--line", 3, "--block", "32,8").stdout)
        self.assert_snapshot(
            "picture.json", run("inspect", self.warps, "--line", 6, "--format", "json").stdout
        )

    def test_says_what_it_did_not_judge(self):
        text = run("check", "data/opaque.cu", "--", "-rdc=true").stdout
        for reason in "tensor-map copies", "data-dependent addresses", "textures", "external":
            self.assertRegex(text, f"not judged: .*{reason}")

    def test_a_debug_build_is_said_to_be_one(self):
        done = run("check", "data/rows.cu", "--", "-G")
        self.assertRegex(done.stdout, "not judged: widths.*-G")
        self.assertNotIn("[local-memory]", done.stdout)

    def test_a_cubin_gives_the_same_findings(self):
        nvcc("-cubin", "-lineinfo", TESTS / "data/rows.cu", "-o", self.scratch / "rows.cubin")
        self.assertEqual(found(self.scratch / "rows.cubin"), NOTES)

    def test_without_lines_parameters_are_numbered(self):
        nvcc("-ptx", TESTS / "data/rows.cu", "-o", self.scratch / "bare.ptx")
        self.assertIn(
            "arg0 % 16 == 0, arg1 % 4 == 0 and arg2 % 4 == 0", run("check", self.scratch / "bare.ptx").stdout
        )

    def test_a_file_as_windows_saves_it(self):
        content = b"\xef\xbb\xbf" + (TESTS / "data/rows.cu").read_bytes().replace(b"\n", b"\r\n")
        path = self.write("mes données/l'été {0} %s.cu", content)
        expected = run("check", self.rows).stdout.replace("data/rows.cu", str(path))
        self.assertEqual(run("check", path).stdout, expected)

    def test_source_text_cannot_steer_the_terminal(self):
        path = self.write(
            "escape.cu", (TESTS / "data/rows.cu").read_text().replace("value; }", "value; } // \x1b[2J")
        )
        self.assertIn("// \ufffd[2J", run("check", path).stdout)

    def test_colour(self):
        self.assertIn(b"\x1b[36mnote:", on_a_terminal("check", self.rows))
        self.assertNotIn(b"\x1b", on_a_terminal("check", self.rows, NO_COLOR="1"))

    def test_rules_are_the_sections_of_the_docs(self):
        sections = (ROOT / "docs/rules.md").read_text().split("\n## ")[1:]
        names = [line.split()[0] for line in run("rule").stdout.splitlines()]
        self.assertEqual([run("rule", name).stdout for name in names], [f"## {text}" for text in sections])
