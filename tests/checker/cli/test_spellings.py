"""Each file in spellings/ holds many forms of one fault, and of correct code that resembles it. Those in
launches/ do the same for host code.

A line marked `// expect: SEVERITY RULE` must have that finding, and no other line may have any.
"""

import re

from harness import TESTS, Case, line_by_line, report, run


def expected(path):
    """A mark covers its whole statement, which the formatter may have broken over several lines."""
    marks, first = [], 1
    for number, text in enumerate(path.read_text().splitlines(), 1):
        for mark in re.findall(r"(note|warning|error) ([\w-]+)", text.partition("// expect:")[2]):
            marks.append((range(first, number + 1), *mark))
        if re.search(r"[;{}]\s*(//.*)?$", text):
            first = number + 1
    return marks


def matches(mark, finding):
    lines, severity, rule = mark
    return finding["line"] in lines and (finding["severity"], finding["rule"]) == (severity, rule)


class Spellings(Case):
    maxDiff = None

    def check(self, arch):
        rules = [line.split()[0] for line in run("rule").stdout.splitlines()]
        paths = [TESTS / f"spellings/{rule}.cu" for rule in rules]
        self.assert_as_marked(paths, "--arch", arch)

    def assert_as_marked(self, paths, *options):
        findings = line_by_line(report("check", *paths, *options))
        wrong = []
        for path in paths:
            marks = expected(path)
            self.assertTrue(marks, path)
            found = [f for f in findings if TESTS / f["file"] == path]
            wrong += [
                f"{path.name}:{mark[0][-1]}: no {mark[1]} {mark[2]}"
                for mark in marks
                if not any(matches(mark, f) for f in found)
            ]
            wrong += [
                f"{path.name}:{f['line']}: {f['kernel'].split('(')[0]}: {f['severity']}: {f['message']}"
                for f in found
                if not any(matches(mark, f) for mark in marks)
            ]
        self.assertFalse(wrong, "\n".join(["", *wrong]))

    def test_a_debug_build_has_no_other_findings(self):
        path = TESTS / "spellings/unproven-alignment.cu"
        findings = report("check", path, "--", "-G")["findings"]
        self.assertGreater(len(findings), 5)
        self.assertEqual([f for f in findings if not any(matches(mark, f) for mark in expected(path))], [])

    def test_launches(self):
        self.assert_as_marked(sorted((TESTS / "launches").glob("*.cu")))

    def test_sm_90(self):
        self.check("sm_90")

    def test_sm_100(self):
        self.check("sm_100")
