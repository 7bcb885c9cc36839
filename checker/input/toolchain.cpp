#include "input/toolchain.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace wideload::input {
namespace {

namespace fs = std::filesystem;

std::string find_tool(std::string_view name, const std::string& compiler) {
  if (contains(name, "/")) return std::string(name);
  const char* search_path = std::getenv("PATH");
  std::vector<fs::path> directories;
  for (const auto directory : split(search_path != nullptr ? search_path : "", ':')) {
    if (!directory.empty()) directories.emplace_back(directory);
  }
  const fs::path beside = fs::read_symlink("/proc/self/exe").parent_path();
  directories.insert(directories.end(), {beside, beside / "../libexec/wideload"});
  if (contains(compiler, "/")) directories.push_back(fs::weakly_canonical(compiler).parent_path());
  for (const fs::path& directory : directories) {
    const fs::path tool = directory / name;
    if (access(tool.c_str(), X_OK) != 0 || !fs::is_regular_file(tool)) continue;
    // nvcc finds its toolkit from the path that it was started by. A launcher, such as ccache, needs its
    // link.
    const fs::path real = fs::canonical(tool);
    return real.filename() == name ? real : tool;
  }
  throw Error(
      "needs {0}, which is neither on PATH nor beside wideload; it comes with the CUDA toolkit, "
      "and as nvidia-cuda-{0} on PyPI",
      name);
}

std::string run_tool(std::string_view tool, std::vector<std::string> arguments, std::string_view failure,
                     const std::string& compiler, const std::string& directory = "") {
  arguments.insert(arguments.begin(), find_tool(tool, compiler));
  ProcessResult result = run_process(arguments, directory);
  if (result.status != 0)
    throw Error("{}; {} says:\n{}", failure, fs::path(tool).filename().string(),
                trim(result.err + result.out));
  return std::move(result.out);
}

void refuse_shell_syntax(const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) {
    const bool is_macro = argument.starts_with("-D");  // nvcc escapes the quotes in these.
    if (argument.find_first_of(is_macro ? "$`" : "$`\"") != argument.npos) {
      throw Error("nvcc would let a shell interpret the $, ` or \" in {}", argument);
    }
  }
}

std::string run_compiler(const std::vector<std::string>& phase, std::string_view input_name,
                         std::string_view input, const CompileOptions& options, std::string_view failure) {
  const TemporaryDirectory scratch;
  write_file(scratch / input_name, input);
  std::vector<std::string> arguments = options.flags;
  arguments.insert(arguments.end(), phase.begin(), phase.end());
  arguments.insert(arguments.end(), {"-o", scratch / "output", scratch / input_name});
  if (!is_clang(options.compiler)) refuse_shell_syntax(arguments);
  run_tool(options.compiler, arguments, failure, options.compiler, options.directory);
  if (!fs::exists(scratch / "output")) throw Error("nvcc wrote no output; check the flags after --");
  return read_file(scratch / "output");
}

std::string compile_to_ptx(const fs::path& source, std::string_view appendix, std::vector<std::string> phase,
                           const CompileOptions& options, std::string_view failure) {
  const std::string path = fs::absolute(source);
  if (path.find_first_of("\"\n\r") != path.npos) {
    throw Error("has a double quote or a line break in its path, which nvcc cannot compile");
  }
  const bool by_clang = is_clang(options.compiler);
  phase.emplace_back(by_clang ? "-S" : "-ptx");
  if (by_clang) phase.emplace_back("--cuda-device-only");
  if (!options.virtual_arch.empty())
    phase.push_back((by_clang ? "--cuda-gpu-arch=" : "-arch=") + options.virtual_arch);
  return run_compiler(phase, "input.cu", fmt::format("#include \"{}\"\n{}", path, appendix), options,
                      failure);
}

// ptxas refuses bytes outside ASCII, even in comments. Every line keeps its number.
std::string acceptable_to_ptxas(std::string_view ptx) {
  std::string text(without_bom(ptx));
  std::ranges::replace_if(text, [](unsigned char c) { return c > '~' || c == '\r'; }, ' ');
  return text;
}

}  // namespace

bool is_clang(std::string_view compiler) { return contains(fs::path(compiler).filename().string(), "clang"); }

bool is_arch(std::string_view name) {
  return name.starts_with("sm_") && name.size() > 4 && std::ranges::all_of(name, is_word);
}

int generation_of(std::string_view arch) {
  std::string digits;
  std::ranges::copy_if(arch, std::back_inserter(digits), is_digit);
  return parse_integer<int>(digits).value_or(0);
}

std::string compile_source(const fs::path& source, const CompileOptions& options) {
  const bool by_clang = is_clang(options.compiler);
  return compile_to_ptx(source, "", {by_clang ? "-gline-directives-only" : "-lineinfo"}, options,
                        "does not compile");
}

std::string compile_for_debugging(const fs::path& source, std::string_view appendix, CompileOptions options) {
  // ptxas checks the PTX, and refuses to optimise it for debugging.
  const auto is_for_ptxas = [](const std::string& flag) {
    return flag.starts_with("-Xptxas") || flag.starts_with("--ptxas-options");
  };
  for (auto flag = options.flags.begin();
       (flag = std::find_if(flag, options.flags.end(), is_for_ptxas)) != options.flags.end();)
    flag =
        options.flags.erase(flag, flag + (contains(*flag, "=") || flag + 1 == options.flags.end() ? 1 : 2));
  const std::vector<std::string> nvcc{"-G", "-w"}, clang{"-g", "-O0", "-w"};
  return compile_to_ptx(source, appendix, is_clang(options.compiler) ? clang : nvcc, options,
                        "it does not compile with -G");
}

std::string assemble(std::string_view ptx, const CompileOptions& options) {
  CompileOptions nvcc = options;
  if (is_clang(options.compiler)) {
    nvcc = {};
    if (std::ranges::count(options.flags, "-fgpu-rdc") != 0) nvcc.flags = {"-rdc=true"};
  }
  return run_compiler({"-cubin", "-lineinfo", "-arch=" + options.arch}, "input.ptx", acceptable_to_ptxas(ptx),
                      nvcc, "does not assemble");
}

std::string newest_ptx_version(std::string_view failure) {
  constexpr std::string_view mark = "current version is '";
  const std::size_t at = failure.find(mark);
  return at == failure.npos ? "" : std::string(split(failure.substr(at + mark.size()), '\'').front());
}

std::string disassemble(std::string_view cubin, const std::string& compiler) {
  const TemporaryDirectory scratch;
  write_file(scratch / "input.cubin", cubin);
  return run_tool("nvdisasm", {"-c", "-gi", "-gp", scratch / "input.cubin"}, "cannot be disassembled",
                  compiler);
}

std::string run_cuobjdump(std::vector<std::string> arguments, const fs::path& directory,
                          const std::string& compiler) {
  return run_tool("cuobjdump", std::move(arguments), "holds device code that cannot be read", compiler,
                  directory);
}

}  // namespace wideload::input
