"""Copies and matrix products at full speed on any layout, and a checker of memory accesses in kernels."""

from wideload._check import CheckError, Finding, Report, check
from wideload._command import include_dir
from wideload._functions import cat, contiguous, copy, matmul, pad, take

__all__ = [
    "CheckError",
    "Finding",
    "Report",
    "cat",
    "check",
    "contiguous",
    "copy",
    "include_dir",
    "matmul",
    "pad",
    "take",
]
