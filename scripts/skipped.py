"""Usage: skipped.py JUNIT_FILE

Says which tests of a CTest run were skipped, by reason.
"""

import re
import sys
from collections import defaultdict
from xml.etree import ElementTree

# As GoogleTest, pytest, unittest, the examples and tests/support/sanitize print it.
REASON = re.compile(
    r": Skipped\n(.+)|^SKIPPED \[\d+\] \S+ (.+)|\.\.\. skipped '(.+)'|^(?:SKIPPED|skipped): (.+)",
    re.MULTILINE,
)


def main() -> None:
    skipped = defaultdict(list)
    for test in ElementTree.parse(sys.argv[1]).iter("testcase"):
        reasons = {"".join(found) for found in REASON.findall(test.findtext("system-out", ""))}
        if not reasons and test.find("skipped") is not None:
            reasons = {"no reason given"}
        for reason in reasons:
            skipped[reason].append(test.attrib["name"].split(".")[0])
    for reason, names in sorted(skipped.items()):
        print(f"Skipped ({reason}): {', '.join(sorted(set(names)))}")
    if not skipped:
        print("No test was skipped.")


if __name__ == "__main__":
    main()
