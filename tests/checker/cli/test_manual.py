"""The examples in docs/rules.md show what they claim to."""

import re

from harness import ROOT, Case, report, run


class Manual(Case):
    def test_each_rule_finds_its_faulty_example_and_nothing_in_the_corrected_one(self):
        manual = (ROOT / "docs/rules.md").read_text()
        examples = dict(re.findall(r"^## (\S+)$.*?^```cuda$(.*?)^```$", manual, re.M | re.S))
        self.assertEqual(list(examples), [line.split()[0] for line in run("rule").stdout.splitlines()])
        spaces = {rule: rule.replace("-", "_") for rule in examples}
        source = "".join(f"namespace {spaces[rule]} {{{code}}}\n" for rule, code in examples.items())
        checked = report("check", self.write("examples.cu", source))
        self.assertEqual(len(checked["kernels"]), 2 * len(examples))
        self.assertEqual(
            {(finding["kernel"].split("(")[0], finding["rule"]) for finding in checked["findings"]},
            {(f"{spaces[rule]}::faulty", rule) for rule in examples},
        )
