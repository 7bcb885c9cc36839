"""The checker, for kernels that live in a Python program."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal

from wideload._command import EXECUTABLE, environment, include_dir


class CheckError(RuntimeError):
    """The kernel could not be analysed. The message holds the checker's own."""


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Literal["error", "warning", "note"]
    file: str
    line: int
    kernel: str
    arch: str
    message: str
    evidence: list[str]
    fix: str

    def __str__(self) -> str:
        head = f"{self.file}:{self.line}: {self.severity}: {self.message} [{self.rule}]"
        return "\n  ".join([head, *self.evidence, f"fix: {self.fix}"])


@dataclass(frozen=True)
class Report:
    passed: bool
    """Nothing at warning or above was found; with `strict`, nothing at all."""
    findings: list[Finding]
    json: dict[str, Any]
    """All that `wideload check --format json` prints, such as each kernel's requirements."""

    def __str__(self) -> str:
        counts = f"kernels: {self.json['summary']['kernels']}, findings: {len(self.findings)}"
        return "\n".join([*map(str, self.findings), counts])


# The options that NVRTC has and nvcc lacks. The rest are the same in both.
_NVRTC_ONLY = re.compile(
    r"--?(device-as-default-execution-space|default-device|device-int128|device-float128|minimal|no-source-include"
    r"|no-cache|builtin-[\w-]+=\w+|(pch|create-pch|use-pch|instantiate-templates-in-pch)\b.*"
    r"|warning-as-error\b.*|DCUPY_USE_JITIFY)"
)


def _for_nvcc(options: Sequence[str]) -> list[str]:
    # NVRTC also takes an option and its value as one word: "-I include", "-D N=4", "--std c++17".
    words = (option.strip() for option in options if not _NVRTC_ONLY.fullmatch(option.strip()))
    return [
        part for word in words for part in (word.split(None, 1) if re.match(r"-[\w-]+\s", word) else [word])
    ]


def _text_and_flags(kernel: Any) -> tuple[str, list[str]]:
    if isinstance(kernel, str):
        return kernel, []
    if "ptx" in getattr(kernel, "asm", ()):
        return kernel.asm["ptx"], []
    if isinstance(getattr(kernel, "code", None), str) and hasattr(kernel, "options"):
        # A template is compiled only if something names it.
        names = getattr(kernel, "name_expressions", None) or ()
        uses = "".join(f"\nauto wideload_use_{i} = &{name.lstrip('&')};" for i, name in enumerate(names))
        return kernel.code + uses, _for_nvcc(kernel.options)
    raise TypeError(
        f"cannot check a {type(kernel).__name__}: give a compiled Triton kernel (what a launch returns), "
        "a CuPy RawKernel or RawModule made from source, CUDA or PTX text, or a Path"
    )


def _listed(texts: Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


def _cupy_flags() -> list[str]:
    cupy = sys.modules.get("cupy")
    return ["-I", str(Path(str(cupy.__file__)).parent / "_core" / "include")] if cupy else []


def check(
    kernel: Any,
    *,
    arch: str | None = None,
    assume: Sequence[str] = (),
    block: int | Sequence[int] | None = None,
    strict: bool = False,
    flags: Sequence[str] = (),
) -> Report:
    """Finds memory-access faults, with no GPU.

    `kernel` is a compiled Triton kernel, a CuPy RawKernel or RawModule, CUDA or PTX text, or a Path.
    The options are those of the command; `flags` go to nvcc.
    """
    command = [str(EXECUTABLE), "check", "--format=json"]
    command += [f"--assume={fact}" for fact in _listed(assume)]
    if arch is not None:
        command.append(f"--arch={arch}")
    if block is not None:
        command.append("--block=" + ",".join(map(str, [block] if isinstance(block, int) else block)))
    if strict:
        command.append("--strict")

    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(kernel, os.PathLike):
            path, own_flags = Path(kernel).absolute(), list[str]()
        else:
            text, own_flags = _text_and_flags(kernel)
            is_ptx = re.search(r"^\ufeff?\s*\.version\s+\d", text, re.MULTILINE)
            path = Path(scratch, "kernel.ptx" if is_ptx else "kernel.cu")
            path.write_text(text, encoding="utf-8")
        command += [str(path), "--", *own_flags, *_listed(flags), "-I", include_dir(), *_cupy_flags()]
        run = subprocess.run(
            command, capture_output=True, encoding="utf-8", errors="replace", env=environment()
        )
        output, errors = (stream.replace(scratch + os.sep, "") for stream in (run.stdout, run.stderr))

    if run.returncode not in (0, 1):
        raise CheckError(errors.strip())
    result = json.loads(output)
    findings = [Finding(**{f.name: found[f.name] for f in fields(Finding)}) for found in result["findings"]]
    return Report(run.returncode == 0, findings, result)
