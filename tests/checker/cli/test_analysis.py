"""The causes that messages give, the target card, the limits of the analysis, and its dump."""

from harness import TESTS, WIDELOAD, Case, report, run

HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"


def chain_of_calls(depth):
    """A kernel whose only store, a misaligned one, is `depth` calls away."""
    store = "mov.u32 r, tile; st.shared.v2.u32 [r+4], {r, r};"
    functions = [f".func f{depth}() {{ .reg .b32 r; {store} ret; }}"]
    functions += [f".func f{level}() {{ call f{level + 1}, (); ret; }}" for level in range(depth - 1, 0, -1)]
    kernel = ".entry k() { call f1, (); ret; }"
    return "\n".join([HEADER, ".shared .align 16 .b8 tile[64];", *functions, kernel])


def switch_in_a_loop(ways):
    """Each way stores 16 bytes, and moves on by its own multiple of arg1."""
    store = "cvt.u64.u32 a, at; add.u64 a, a, base; st.global.v4.u32 [a], {k, k, k, k};"
    arms = [f"way{w}: {store} mad.lo.u32 at, pitch, {w + 1}, at; bra next;" for w in range(ways)]
    return "\n".join(
        [
            HEADER,
            ".entry k(.param .u64 arg0, .param .u32 arg1) {",
            ".reg .b32 at, pitch, k; .reg .b64 a, base; .reg .pred p;",
            "ld.param.u64 base, [arg0]; ld.param.u32 pitch, [arg1]; mov.u32 at, 0; mov.u32 k, 0;",
            f"table: .branchtargets {', '.join(f'way{w}' for w in range(ways))};",
            "top: brx.idx k, table;",
            *arms,
            f"next: add.u32 k, k, 1; setp.lt.u32 p, k, {ways}; @p bra top; ret; }}",
        ]
    )


class Analysis(Case):
    def test_a_narrow_access_has_its_true_cause(self):
        findings = report("check", "data/causes.cu")["findings"]
        self.assertEqual(
            {f["message"]: f["evidence"][-1] for f in findings if f["rule"] == "narrow-access"},
            {
                "2 loads from in could be one of 8 bytes": (
                    "the type of in, Halves const*, has an alignment of only 4"
                ),
                "4 loads from x could be one of 16 bytes": (
                    "the compiler does not know that x is a multiple of 16"
                ),
            },
        )

    def test_two_16_byte_stores_could_be_one_from_sm_100(self):
        source = "__global__ void k(float4* p, float4 v) { p[2 * threadIdx.x] = p[2 * threadIdx.x + 1] = v; }"
        checked = report("check", self.write("pair.cu", source), "--arch", "sm_90", "--arch", "sm_100")
        self.assertEqual(
            [(f["arch"], f["message"]) for f in checked["findings"] if f["rule"] == "narrow-access"],
            [("sm_100", "2 stores to p could be one of 32 bytes")],
        )

    def test_assumed_sizes_and_blocks_make_errors_of_what_they_break(self):
        options = ["--assume=rows=70000", "--assume=cols=70000", "--assume=length=600", "--block=256"]
        checked = report("check", "data/launched.cu", *options)
        self.assertEqual(
            {(f["kernel"].split("(")[0], f["severity"], f["rule"]) for f in checked["findings"]},
            {
                ("row_of_a_block", "error", "index-overflow"),
                ("loaded_row", "error", "index-overflow"),
                ("product_widened_late", "error", "index-overflow"),
                ("longer_than_the_array", "error", "out-of-bounds"),
                ("some_warps_of_the_block", "error", "out-of-bounds"),
            },
        )

    def test_a_limit_on_the_launch_is_stated_only_if_a_larger_one_breaks_it(self):
        kernels = report("check", "data/launched.cu")["kernels"]
        limits = {
            kernel["name"].split("(")[0]: need["text"]
            for kernel in kernels
            for need in kernel["requirements"]
            if "Dim" in need["text"]
        }
        self.assertEqual(
            limits, {"one_for_each_block": "gridDim.x <= 70000", "one_for_each_warp": "blockDim.x <= 256"}
        )

    def test_calls_are_followed_16_deep_and_counted_past_that(self):
        within, past = (
            report("check", self.write("calls.ptx", chain_of_calls(depth)), "--sass=never")
            for depth in (16, 17)
        )
        self.assertEqual([f["rule"] for f in within["findings"]], ["misaligned"])
        self.assertEqual(past["findings"], [])
        self.assertEqual(
            [(gap["reason"], gap["count"]) for gap in past["summary"]["not_judged"]],
            [("functions past the limits on depth and size", 1)],
        )

    def test_every_way_of_a_long_switch_is_judged(self):
        checked = report("check", self.write("switch.ptx", switch_in_a_loop(2000)), "--sass=never")
        self.assertIn("arg1 % 16 == 0", [need["text"] for need in checked["kernels"][0]["requirements"]])
        self.assertNotIn("alignment", [gap["question"] for gap in checked["summary"]["not_judged"]])

    def test_the_dump_shows_the_graph_and_the_facts(self):
        done = run(TESTS / "data/rows.cu", "fill_rows<1>", program=WIDELOAD.with_name("checker_dump"))
        self.assertRegex(done.stdout, r"%\d+ = parameter\.32 .*: pitch\n")
        self.assertIn(
            "unproven if rows % 16 == 0 and pitch % 4 == 0; 32 lanes, 16 sectors for 16", done.stdout
        )
