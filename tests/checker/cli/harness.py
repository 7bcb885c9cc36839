"""Runs the command that $WIDELOAD names. With UPDATE_SNAPSHOTS=1, snapshots are rewritten, not compared."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

WIDELOAD = Path(os.environ["WIDELOAD"]).resolve()
TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent.parent
NVCC = (WIDELOAD.parent / "nvcc").resolve()


def run(*arguments, cwd=TESTS, env=None, program=WIDELOAD):
    command = [program, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", check=False)


def report(*arguments, cwd=TESTS):
    done = run(arguments[0], "--format", "json", *arguments[1:], cwd=cwd)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def line_by_line(checked):
    """The findings in the order of the source, with one for each line of a cause that has several."""
    findings = [{**f, **place} for f in checked["findings"] for place in [{}, *f.get("other_lines", [])]]
    return sorted(findings, key=lambda finding: (finding["file"], finding["line"], finding["rule"]))


def causes(checked):
    return [(finding["rule"], finding["line"]) for finding in line_by_line(checked)]


def nvcc(*arguments):
    subprocess.run([NVCC, "-arch=sm_90", "-w", *arguments], check=True)


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        directory = tempfile.TemporaryDirectory()
        cls.addClassCleanup(directory.cleanup)
        cls.scratch = Path(directory.name).resolve()

    @classmethod
    def write(cls, name, content):
        path = cls.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def assert_snapshot(self, name, text):
        path = TESTS / "snapshots" / name
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(text, encoding="utf-8")
        self.maxDiff = None
        self.assertEqual(path.read_text(encoding="utf-8"), text)

    def assert_refused(self, done, *words):
        self.assertEqual(done.returncode, 2, done.stdout)
        for word in words:
            self.assertIn(word, done.stderr)
