"""diff, and baselines."""

import json

from harness import TESTS, Case, causes, nvcc, report, run

GUARDED = "cases/guarded-store-split-by-compiler"
# Each kernel is changed in one way from OLD to NEW.
OLD = """
namespace { __global__ void moved(float4* out, const float4* in) {
  out[threadIdx.x] = in[threadIdx.x]; } }
void launch() { moved<<<1, 1>>>(nullptr, nullptr); }
__global__ void unrolled(float4* out, const float4* in, int n) {
#pragma unroll 1
  for (int i = 0; i < n; ++i) out[32 * i + threadIdx.x] = in[32 * i + threadIdx.x]; }
__global__ void rolled_up(float4* out, float4 v, int n) {
  out[threadIdx.x] = v;
  out[threadIdx.x + 32] = v; }
__global__ void renamed(float* m, int pitch, float4 v) {
  *(float4*)(m + blockIdx.x * pitch + 4 * threadIdx.x) = v; }
__global__ void widened(float4* out) {
  __stcg((float2*)out + threadIdx.x, {}); }
__global__ void one_of_two(float4* a, float4 v) {
  a[threadIdx.x] = v;
  __stcg(a + 512 + threadIdx.x, v); }
__global__ void loses_a_store(float4* a, float4* b, float4 v) {
  a[threadIdx.x] = v;
  b[threadIdx.x] = v; }
__global__ void gains_a_pitch(float* m, int ld, float4 v) {
  *(float4*)(m + blockIdx.x * 128 + 4 * threadIdx.x) = v; }
__global__ void gains_a_stride(float* m) {
  m[threadIdx.x] = 0; }
__global__ void removed(float* m) { *m = 0; }
"""
HARMLESS = [
    ("\nnamespace", "\n\n// Lines move.\nnamespace"),
    ("unroll 1", "unroll 4"),
    (
        "out[threadIdx.x] = v;\n  out[threadIdx.x + 32] = v;",
        "for (int i = 0; i < n; ++i) out[32 * i + threadIdx.x] = v;",
    ),
    ("int pitch,", "int stride,"),
    ("* pitch", "* stride"),
    ("(float2*)out + threadIdx.x, {}", "out + threadIdx.x, float4{}"),
    ("removed", "added"),
]
HARMFUL = [
    ("__stcg(a + 512 + threadIdx.x, v)", "__stcg((float*)a + 2048 + threadIdx.x, v.x)"),
    ("\n  b[threadIdx.x] = v;", ""),
    ("* 128", "* ld"),
    ("m[threadIdx.x] = 0", "m[32 * threadIdx.x] = 0"),
]


def edited(edits):
    text = OLD
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


def regressions(*arguments):
    return sorted((f["kernel"].split("(")[0], f["rule"]) for f in report("diff", *arguments)["findings"])


class Diff(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.old = cls.write("old/k.cu", OLD)
        cls.same = cls.write("elsewhere é/k.cu", ("\ufeff" + edited(HARMLESS)).replace("\n", "\r\n"))
        cls.worse = cls.write("worse/k.cu", edited(HARMLESS + HARMFUL))
        cls.saved = cls.scratch / "old.json"
        assert run("baseline", cls.old, "-o", cls.saved).returncode == 0

    def test_harmless_changes_pass_and_strangers_are_listed(self):
        done = run("diff", self.saved, self.same)
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assert_snapshot("diff-better.txt", done.stdout)

    def test_each_kind_of_regression(self):
        expected = [
            ("gains_a_pitch", "new-requirement"),
            ("gains_a_pitch", "unproven-alignment"),
            ("gains_a_stride", "uncoalesced"),
            ("loses_a_store", "vanished"),
            ("one_of_two", "narrowed"),
        ]
        saved = self.scratch / "worse.json"
        run("baseline", self.worse, "-o", saved)
        for sides in (self.old, self.worse), (self.saved, saved):
            self.assertEqual(regressions(*sides), expected)
        self.assertEqual(run("diff", self.saved, saved).returncode, 1)

    def test_binaries_without_lines(self):
        old, same = self.scratch / "old.fatbin", self.scratch / "same.fatbin"
        nvcc("-fatbin", self.old, "-o", old)
        nvcc("-fatbin", self.same, "-o", same)
        for sides in (old, same), (self.saved, same), (old, self.saved):
            self.assertEqual(regressions(*sides), [])
        self.assertEqual(regressions(same, old), [("widened", "narrowed")])

    def test_an_improvement_is_listed_once_for_a_template(self):
        kernel = "template <int N> __global__ void k(float4* p) { __stcg((%s*)p + threadIdx.x, {N}); }\n"
        instances = "".join(f"template __global__ void k<{n}>(float4*);\n" for n in (1, 2))
        sides = [self.write(f"{v}.cu", kernel % v + instances) for v in ("float2", "float4")]
        compared = report("diff", *sides)
        self.assertEqual((compared["summary"]["kernels"], len(compared["improvements"])), (2, 1))

    def test_the_guarded_store(self):
        good, bad = f"{GUARDED}.good.cu", f"{GUARDED}.bad.cu"
        done = run("diff", good, bad)
        self.assertEqual(done.returncode, 1)
        self.assert_snapshot("diff.txt", done.stdout)
        self.assertEqual(run("diff", good, bad, "--arch", "sm_100").returncode, 1)
        self.assertEqual(run("diff", bad, good).returncode, 0)

    def test_two_architectures(self):
        source = "cases/xyz-updated-in-place.good.cu"
        found = report("diff", source, "--old-arch", "sm_90", "--new-arch", "sm_100")["findings"]
        self.assertIn(("narrowed", "sm_100"), [(f["rule"], f["arch"]) for f in found])

    def test_a_baseline_has_no_line_numbers_or_directories(self):
        moved = self.write("far away/k.cu", "\n\n" + OLD)
        self.assertEqual(run("baseline", "k.cu", cwd=moved.parent).returncode, 0)
        self.assertEqual((moved.parent / "wideload-baseline.json").read_bytes(), self.saved.read_bytes())
        self.assertEqual(
            sorted(path.name for path in moved.parent.iterdir()), ["k.cu", "wideload-baseline.json"]
        )

    def test_check_fails_only_on_what_the_baseline_lacks(self):
        done = run("check", "--strict", "--baseline", self.saved, self.same)
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertRegex(done.stdout, r"not shown: \d findings? in the baseline")
        rules = [rule for rule, _ in causes(report("check", "--baseline", self.saved, self.worse))]
        self.assertEqual(rules, ["unproven-alignment", "uncoalesced"])

    def test_a_new_instance_of_an_old_template_is_not_new(self):
        more = (TESTS / "data/rows.cu").read_text().replace("<2>", "<3>")
        saved = TESTS / "data/version1/baseline.json"
        self.assertEqual(causes(report("check", "--baseline", saved, self.write("rows.cu", more))), [])

    def test_files_of_version_1_still_open(self):
        """The files in data/version1 are as the first release wrote and read them. Never update them."""
        options = ("--config", "data/version1/wideload.toml", "data/rows.cu", "data/warps.cu")
        checked = report("check", *options)
        self.assertEqual((checked["findings"], checked["summary"]["in_baseline"]), ([], 3))
        compared = report("diff", "data/version1/baseline.json", *options)
        self.assertEqual((compared["findings"], compared["summary"]["kernels"]), ([], 3))

    def test_version_1_still_catches_a_narrowing(self):
        narrow = (
            (TESTS / "data/rows.cu")
            .read_text()
            .replace("*reinterpret_cast<float4*>(to) = value", "*to = value.x")
        )
        done = run("diff", "data/version1/baseline.json", self.write("narrow/rows.cu", narrow))
        self.assertEqual(done.returncode, 1)
        self.assertIn("store to rows went from 16 to 4 bytes", done.stdout)
        self.assertIn("run `wideload baseline`", done.stderr)

    def test_quantities_and_fields_of_both_versions(self):
        """Each file is as its version first wrote it, for data/quantities.cu. Never update them."""
        changed = (TESTS / "data/quantities.cu").read_text().replace("a * b + c", "a + b * c")
        changed = self.write("changed/quantities.cu", changed.replace("m.pitch", "m.rows"))
        for version in 1, 2:
            saved = f"data/version{version}/quantities.json"
            self.assertEqual(regressions(saved, "data/quantities.cu"), [])
            found = report("diff", saved, changed)["findings"]
            self.assertEqual(
                [f["message"].split("ensure ")[1] for f in found], ["(a + b * c) % 4 == 0", "m.rows % 4 == 0"]
            )

    def changes(self, old, new):
        return regressions(self.write("one/k.cu", old), self.write("other/k.cu", new))

    def test_a_second_loaded_value(self):
        old = """__global__ void k(float* p, const int* at) {
          *(float4*)(p + at[0]) = {}; *(float4*)(p + 4096 + 4 * at[1]) = {}; }"""
        self.assertEqual(self.changes(old, old.replace("4 * at", "at")), [("k", "new-requirement")])

    def test_an_access_that_stops_being_judged(self):
        old = "__global__ void k(float* p, const int* at) {\n p[threadIdx.x] = at[threadIdx.x];\n}"
        scattered = old.replace("p[threadIdx.x]", "p[at[threadIdx.x]]")
        self.assertEqual(self.changes(old, scattered), [("k", "unjudged")])
        self.assertEqual(self.changes(scattered, old), [])
        self.assertEqual(self.changes(old, old.replace("}", "p[at[threadIdx.x]] = 0; }")), [])
        called = "__global__ void k(float* p, void (*f)(float*)) { f(p); }"
        self.assertEqual(self.changes(old, called), [("k", "unjudged")])

    def test_instances_and_copies_of_a_headers_kernel(self):
        header = """template <int N> struct alignas(4 * N) pack { float x[N]; };
          template <int N> __global__ void packs(float4* to) { ((pack<N>*)to)[threadIdx.x] = {}; }
          static __global__ void copy(float4* to) { ((pack<WIDTH>*)to)[threadIdx.x] = {}; }
          void launch(float4* p) { KERNEL<<<1, 32>>>(p); }"""
        source = self.write("header.cu", header)

        def units(name, kernel, *widths):
            for index, width in enumerate(widths):
                flags = [f"-DWIDTH={width}", f"-DKERNEL={kernel}", "-ptx", "-lineinfo"]
                nvcc(*flags, source, "-o", self.write(f"{name}/{index}.ptx", ""))
            return self.scratch / name

        wide, mixed, narrow = (
            units("wide", "copy", 4, 4),
            units("mixed", "copy", 4, 1),
            units("low", "copy", 1, 1),
        )
        run("baseline", wide, "-o", self.scratch / "wide.json")
        for sides in (wide, mixed), (self.scratch / "wide.json", mixed), (mixed, narrow):
            self.assertEqual(regressions(*sides), [("copy", "narrowed")])
        for sides in (mixed / "0.ptx", mixed), (mixed, mixed / "1.ptx"), (wide, wide / "0.ptx"):
            self.assertEqual(regressions(*sides), [])
        replaced = regressions(units("four", "packs<4>", 4), units("one-of", "packs<1>", 4))
        self.assertEqual(replaced, [("void packs<1>", "narrowed")])

    def test_the_configured_baseline_is_the_default(self):
        source = self.write("configured/src/k.cu", (TESTS / "data/rows.cu").read_text())
        self.write("configured/wideload.toml", 'baseline = "accepted"')
        self.assert_refused(run("check", source), "configured/accepted", "No such file")
        self.assertEqual(run("baseline", source).returncode, 0)
        self.assertEqual(report("diff", source)["summary"]["kernels"], 2)

    def test_nothing_is_lost_to_a_failure(self):
        before = self.saved.read_bytes()
        self.assert_refused(run("baseline", "data/rows.cu", "absent.cu", "-o", self.saved), "not written")
        self.assert_refused(run("baseline", "data/rows.cu", "-o", self.old), "k.cu", "not replaced")
        self.assertEqual((self.saved.read_bytes(), self.old.read_text()), (before, OLD))

    def test_bad_baselines(self):
        whole = self.saved.read_text()
        for content, cause in [
            (whole[:200], "not a whole baseline"),
            (whole.replace('"bytes":16', '"bytes":"wide"'), "not a whole baseline"),
            (whole.replace('"bytes":16', '"bytes":1e70'), "an integer of 32 bits"),
            (json.dumps(json.loads(whole) | {"version": 3}), "version 3"),
            ("[]", "not a baseline"),
        ]:
            self.assert_refused(run("diff", self.write("bad.json", content), self.saved), "bad.json", cause)
        self.assert_refused(run("diff", self.saved), "OLD and NEW")
        self.assert_refused(run("diff", self.saved, "data/version1/baseline.json"), "no kernel in common")
