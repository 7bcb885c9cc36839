"""Usage: torch_build.py SCRIPT DATABASE

Runs a setup.py, or a script that calls load() or load_inline(), and writes the commands that PyTorch would
compile its CUDA sources with, as a compilation database. Nothing is compiled.
"""

import inspect
import json
import os
import re
import runpy
import sys
import sysconfig
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn

import setuptools
import torch
from torch.utils import cpp_extension

entries: list[dict[str, Any]] = []


class Unbuilt:
    """Stands for an extension. The script has told all that it can once it calls into one."""

    def __getattr__(self, name: str) -> "Unbuilt":
        return self

    def __call__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise SystemExit


def add(name: str, sources: Iterable[Any], flags: list[str], includes: Iterable[Any]) -> None:
    system = [*cpp_extension.include_paths(), sysconfig.get_path("include")]
    command = ["nvcc", *cpp_extension.COMMON_NVCC_FLAGS, f"-DTORCH_EXTENSION_NAME={name.split('.')[-1]}"]
    command += ["-DTORCH_API_INCLUDE_EXTENSION_H", *flags, *(f"-I{path}" for path in includes)]
    command += [word for path in system for word in ("-isystem", path)]
    if not any(flag.startswith(("-std", "--std")) for flag in flags):
        command.append(max(re.findall(r"-std=c\+\+\d+", inspect.getsource(cpp_extension))))
    if not torch.version.cuda:  # Only a build for CUDA has that file.
        command.append("-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE")
    if not any("arch" in flag for flag in flags):
        is_listed = os.environ.get("TORCH_CUDA_ARCH_LIST", "native") not in ("", "native")
        command += cpp_extension._get_cuda_arch_flags() if is_listed else ["-arch=sm_90"]
    for source in map(str, sources):
        if source.endswith(".cu"):
            entries.append({"directory": os.getcwd(), "file": source, "arguments": [*command, "-c", source]})


def setup(**settings: Any) -> None:
    for extension in settings.get("ext_modules") or []:
        flags = extension.extra_compile_args
        flags = list(flags.get("nvcc", []) if isinstance(flags, dict) else flags)
        flags += [
            f"-D{name}" if value is None else f"-D{name}={value}" for name, value in extension.define_macros
        ]
        flags += [f"-U{name}" for name in extension.undef_macros]
        add(
            extension.name,
            extension.sources,
            flags,
            [*extension.include_dirs, *settings.get("include_dirs", [])],
        )


def cuda_extension(name: str, sources: list[str], *arguments: Any, **keywords: Any) -> Any:
    """PyTorch's own wants its libraries for CUDA, and adds only those and its headers."""
    for its_own in ("dlink", "dlink_libraries"):
        keywords.pop(its_own, None)
    return setuptools.Extension(name, list(map(str, sources)), *arguments, **keywords)


def as_list(items: Any) -> list[Any]:
    return [items] if isinstance(items, str | Path) else list(items or [])


def inline_source(given: dict[str, Any]) -> Path:
    """Writes it where PyTorch would, so that findings name the lines which its compiler would."""
    headers = [] if given.get("no_implicit_headers") else ["torch/types.h", "cuda.h", "cuda_runtime.h"]
    folder = given.get("build_directory") or cpp_extension._get_build_directory(given["name"], False)
    path = Path(folder, "cuda.cu")
    text = "\n".join([*(f"#include <{header}>" for header in headers), *as_list(given["cuda_sources"])])
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")
    return path


def recording(load: Callable[..., Any]) -> Callable[..., Unbuilt]:
    def record(*arguments: Any, **keywords: Any) -> Unbuilt:
        given = dict(inspect.signature(load).bind(*arguments, **keywords).arguments)
        sources = [inline_source(given)] if given.get("cuda_sources") else as_list(given.get("sources"))
        flags = [word for flag in as_list(given.get("extra_cuda_cflags")) for word in flag.split()]
        add(given["name"], sources, flags, as_list(given.get("extra_include_paths")))
        return Unbuilt()

    return record


def main(script: Path, database: Path) -> None:
    setuptools.setup = setup
    cpp_extension.CUDAExtension = cuda_extension
    cpp_extension.load = recording(cpp_extension.load)
    cpp_extension.load_inline = recording(cpp_extension.load_inline)
    # Scripts leave their CUDA sources out where they see no toolkit or no GPU, unless these say otherwise.
    cpp_extension.CUDA_HOME = cpp_extension.CUDA_HOME or cpp_extension._find_cuda_home()
    os.environ.setdefault("FORCE_CUDA", "1")
    os.chdir(script.parent)
    sys.path[0] = str(script.parent)
    sys.argv = [str(script), "build_ext"] if script.name == "setup.py" else [str(script)]
    try:
        runpy.run_path(str(script), run_name="__main__")
    except (SystemExit, Exception) as error:
        # What follows a load() mostly wants a GPU.
        has_failed = not isinstance(error, SystemExit) or error.code not in (None, 0)
        if has_failed and not entries:
            raise
        if has_failed:
            database.with_suffix(".stop").write_text(f"{type(error).__name__}: {error}", encoding="utf-8")
    database.write_text(json.dumps(entries), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
