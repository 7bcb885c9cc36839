"""Usage: check_docs.py WIDELOAD NVCC

Compiles the C++ blocks of the docs, follows the tutorial, and finds every public name in the reference and
every link's target.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def blocks(page, language):
    return [code for kind, code in BLOCK.findall(page.read_text()) if kind == language]


def compile_snippets(nvcc, scratch):
    """Block N of a page becomes PAGE.N.inc, less its #include lines, which go first."""
    context = Path(__file__).with_name("snippets.cu")
    includes = set()
    for page in PAGES:
        for number, code in enumerate(blocks(page, "cpp"), 1):
            name = f"{page.stem}.{number}.inc"
            assert f'#include "{name}"' in context.read_text(), f"{context} has no place for {name}"
            lines = code.splitlines()
            includes |= {line for line in lines if line.startswith("#include")}
            (scratch / name).write_text("\n".join(line for line in lines if line not in includes))
    (scratch / "includes.inc").write_text("\n".join(sorted(includes)))
    flags = ["-std=c++17", "-arch=sm_90", "-w", f"-I{ROOT}/include", f"-I{scratch}"]
    subprocess.run([nvcc, *flags, "--cuda", context, "-o", scratch / "snippets.ii"], check=True)


def follow_tutorial(wideload, scratch):
    page = ROOT / "docs/tutorial.md"
    (scratch / "include").symlink_to(ROOT / "include")
    for code, session in zip(blocks(page, "cpp"), blocks(page, ""), strict=True):
        (scratch / "scale.cu").write_text(code)
        command, *shown = session.splitlines()
        done = subprocess.run([wideload, *command.split()[2:]], cwd=scratch, capture_output=True, text=True)
        missing = [line for line in shown if line != "..." and line not in done.stdout.splitlines()]
        assert not missing, f"the tutorial shows {missing}, but the command says:\n{done.stdout}{done.stderr}"


def public_names():
    """clang-format starts what a namespace declares in the first column."""
    kinds = [
        r"(?:struct|class|enum class|using) (\w+)",
        r"inline constexpr .*?(\w+)(?:\{\}| =)",
        r"WL_STANDARD_FUNCTION\((\w+)",
        r"(?:template <class T> )?[A-Za-z][\w:<>,*& ]*? (\w+)\(",
    ]
    declaration = re.compile(f"^(?:{'|'.join(kinds)})", re.M)
    for header in (ROOT / "include").rglob("*.cuh"):
        text = header.read_text()
        public = "".join(re.findall(r"^namespace wl \{$(.*?)^\}  // namespace wl$", text, re.M | re.S))
        public = re.sub(r"^namespace detail \{$.*?^\}  // namespace detail$", "", public, flags=re.M | re.S)
        yield from ("".join(found) for found in declaration.findall(public))


def check_reference():
    names = set(public_names())
    one_of_each_kind = {"copy", "load_n", "read_only", "erf", "tanh_approx", "vec", "op"}
    assert one_of_each_kind <= names, f"the headers' {one_of_each_kind - names} were not seen"
    listed = set(re.findall(r"\w+", (ROOT / "docs/reference.md").read_text()))
    assert names <= listed, f"docs/reference.md lacks {sorted(names - listed)}"


def check_links():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
        plain = (re.sub(r"\]\(.*?\)", "", heading).lower() for heading in headings)
        return {re.sub(r"[^\w\- ]", "", heading).replace(" ", "-") for heading in plain}

    for page in PAGES:
        for path, anchor in re.findall(
            r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", BLOCK.sub("", page.read_text())
        ):
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), f"{page}: {path}#{anchor}"


if __name__ == "__main__":
    check_links()
    check_reference()
    with tempfile.TemporaryDirectory() as folder:
        follow_tutorial(sys.argv[1], Path(folder))
        compile_snippets(sys.argv[2], Path(folder))
