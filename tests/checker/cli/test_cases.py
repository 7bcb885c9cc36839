"""Each cases/NAME.bad.cu has one kind of fault, on a marked line. NAME.good.cu puts it right."""

import itertools
import re

from harness import TESTS, Case, report

# What is true of the code that the compiler for sm_100 emits, where that differs from the marks.
ON_SM_100 = {
    # It deletes the wide store together with its guard, so the PTX holds no trace of it.
    "guarded-store-split-by-compiler.bad.cu": set(),
    # It sees that w is unchanged, and splits the store of the whole float4.
    "xyz-updated-in-place.good.cu": {("narrow-access", 8)},
    # It splits the wide stores, and shares their pieces between the arms.
    "arm-chosen-by-the-address.good.cu": {("narrow-access", 6), ("narrow-access", 10)},
}


def marks(path):
    """The rule and the line of each mark, and whether the finding must fail the check."""
    return {
        (rule, number): bool(fails)
        for number, text in enumerate(path.read_text().splitlines(), 1)
        for rule, fails in re.findall(r"// expect: ([\w-]+)(, fails)?", text)
    }


def options(path):
    return " ".join(re.findall(r"// options: (.*)", path.read_text()))


def one_unit(paths):
    """Starting the compiler takes far longer than compiling a case. Their headers have guards."""
    headers = sorted({line for path in paths for line in re.findall(r"#include <.*\n", path.read_text())})
    cases = [f'namespace case{number} {{\n#include "{path}"\n}}\n' for number, path in enumerate(paths)]
    return "".join(headers + cases)


class Cases(Case):
    def check(self, arch, differences):
        paths = sorted((TESTS / "cases").glob("*.cu"), key=options)
        self.assertGreater(len(paths), 80)
        findings = []
        for extra, group in itertools.groupby(paths, options):
            unit = self.write("cases.cu", one_unit(list(group)))
            findings += report("check", unit, "--arch", arch, *extra.split())["findings"]
        for path in paths:
            found = {(f["rule"], f["line"]): f["severity"] for f in findings if TESTS / f["file"] == path}
            marked = marks(path)
            # A mark may stand on the launch too.
            here = [f for f in findings if TESTS / f["file"] == path and "launch" in f]
            launched = {(f["rule"], f["launch"]["line"]): f["severity"] for f in here}
            found |= {mark: severity for mark, severity in launched.items() if mark in marked}
            with self.subTest(path.name):
                self.assertEqual(set(found), differences.get(path.name, set(marked)))
                self.assertEqual([mark for mark in found if marked.get(mark) and found[mark] == "note"], [])

    def test_sm_90(self):
        self.check("sm_90", {})

    def test_sm_100(self):
        self.check("sm_100", ON_SM_100)
