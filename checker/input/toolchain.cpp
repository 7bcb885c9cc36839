#include "input/toolchain.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "input/host_build.h"
#include "support/cache.h"
#include "support/error.h"
#include "support/files.h"
#include "support/library_headers.h"
#include "support/process.h"
#include "support/text.h"

namespace wideload::input {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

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

ProcessResult run_tool(std::string_view tool, std::vector<std::string> arguments, std::string_view failure,
                       const std::string& compiler, const std::string& directory = "") {
  arguments.insert(arguments.begin(), find_tool(tool, compiler));
  ProcessResult result = run_process(arguments, directory);
  if (result.status != 0)
    throw Error("{}; {} says:\n{}", failure, fs::path(tool).filename().string(),
                trim(result.err + result.out));
  return result;
}

void refuse_shell_syntax(const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) {
    const bool is_macro = argument.starts_with("-D");  // nvcc escapes the quotes in these.
    if (argument.find_first_of(is_macro ? "$`" : "$`\"") != argument.npos) {
      throw Error("nvcc would let a shell interpret the $, ` or \" in {}", argument);
    }
  }
}

// All that a tool's output depends on, besides its arguments and the files that it reads.
Words identity_of(std::string_view tool, const std::string& compiler) {
  const std::string path = find_tool(tool, compiler);
  std::error_code missing;  // Running it will say so.
  Words identity{path, std::to_string(fs::last_write_time(path, missing).time_since_epoch().count()),
                 std::to_string(fs::file_size(path, missing))};
  for (const char* name :
       {"PATH", "CPATH", "CPLUS_INCLUDE_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"}) {
    const char* value = std::getenv(name);
    identity.emplace_back(value != nullptr ? value : "");
  }
  return identity;
}

// From a rule for make, less the target and the scratch files.
std::vector<fs::path> prerequisites_in(std::string_view rule, const fs::path& scratch,
                                       const std::string& directory) {
  Words words(1);
  for (std::size_t at = std::min(rule.find(": "), rule.size()) + 1; at < rule.size(); ++at) {
    const bool is_escaped = rule[at] == '\\' && at + 1 < rule.size();
    at += is_escaped;
    if (rule[at] == '\n' || (rule[at] == ' ' && !is_escaped)) {
      words.emplace_back();
    } else {
      words.back() += rule[at];
    }
  }
  std::vector<fs::path> files;
  for (const std::string& word : words) {
    if (!word.empty() && !word.starts_with(scratch.string()))
      files.push_back(fs::absolute(fs::path(directory) / word));
  }
  return files;
}

struct Compilation {
  Words phase;
  std::string_view input_name;
  std::string input;
  std::string_view failure;
  /// The outputs, from the directory that it ran in and the files that were read.
  std::function<Words(const fs::path&, const std::vector<fs::path>&)> collect = [](const fs::path& scratch,
                                                                                   const auto&) {
    if (!fs::exists(scratch / "output")) throw Error("nvcc wrote no output; check the flags after --");
    return Words{read_file(scratch / "output")};
  };
};

Words key_of(const Words& arguments, const std::string& input, const CompileOptions& options) {
  Words key = identity_of(options.compiler, options.compiler);
  key.insert(key.end(), arguments.begin(), arguments.end());
  key.insert(key.end(), {fs::current_path() / options.directory, input});
  return key;
}

Words run_compiler(const Compilation& job, const CompileOptions& options) {
  Words arguments = options.flags;
  arguments.insert(arguments.end(), job.phase.begin(), job.phase.end());
  return cached(key_of(arguments, job.input, options), [&] {
    const TemporaryDirectory scratch;
    write_file(scratch / job.input_name, job.input);
    const bool is_source = job.input_name.ends_with(".cu"), only_lists = job.phase[0] == "-M";
    const fs::path rule = scratch / (only_lists ? "output" : "rule");
    if (is_source && !only_lists) arguments.insert(arguments.end(), {"-MD", "-MF", rule});
    arguments.insert(arguments.end(), {"-o", scratch / "output", scratch / job.input_name});
    if (!is_clang(options.compiler)) refuse_shell_syntax(arguments);
    run_tool(options.compiler, arguments, job.failure, options.compiler, options.directory);
    // A rule that is missing counts as a file that cannot be read, so nothing is kept.
    const std::vector<fs::path> files =
        !is_source         ? std::vector<fs::path>{}
        : fs::exists(rule) ? prerequisites_in(read_file(rule), scratch.path(), options.directory)
                           : std::vector{rule};
    return Made{job.collect(scratch.path(), files), files};
  });
}

std::string including(const fs::path& source) {
  const std::string path = fs::absolute(source);
  if (path.find_first_of("\"\n\r") != path.npos) {
    throw Error("has a double quote or a line break in its path, which nvcc cannot compile");
  }
  return fmt::format("#include \"{}\"\n", path);
}

Words with_arch(Words phase, const CompileOptions& options) {
  const bool by_clang = is_clang(options.compiler);
  if (by_clang) phase.emplace_back("--cuda-device-only");
  if (!options.virtual_arch.empty())
    phase.push_back((by_clang ? "--cuda-gpu-arch=" : "-arch=") + options.virtual_arch);
  return phase;
}

std::string compile_to_ptx(const fs::path& source, std::string_view appendix, Words phase,
                           const CompileOptions& options, std::string_view failure) {
  phase.emplace_back(is_clang(options.compiler) ? "-S" : "-ptx");
  return run_compiler(
      {with_arch(std::move(phase), options), "input.cu", including(source) + std::string(appendix), failure},
      options)[0];
}

// Formatters that do not know CUDA write `<< <`.
bool has_a_launch(std::string_view text) {
  return contains(text, "<<<") || contains(text, "<< <") || contains(text, "cudaLaunch");
}

// nvcc's own -O is for the host alone, and would come after the -O0.
Words without_host_optimisation(const Words& flags) {
  Words kept;
  for (const std::string& flag : flags) {
    const bool is_a_value =
        !kept.empty() && (kept.back() == "-Xptxas" || kept.back() == "-Xcicc" ||
                          kept.back() == "-Xcompiler" || kept.back().ends_with("-options"));
    if (is_a_value || flag.size() != 3 || !flag.starts_with("-O")) kept.push_back(flag);
  }
  return kept;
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

bool may_launch(const fs::path& source, const CompileOptions& options) try {
  const std::string text = read_file(source);
  if (has_a_launch(text)) return true;
  const auto forces_a_header = [](const std::string& flag) { return contains(flag, "-include"); };
  if (!contains(text, "include") && std::ranges::none_of(options.flags, forces_a_header)) return false;
  Compilation listing{with_arch({"-M"}, options), "input.cu", including(source), "cannot be preprocessed"};
  listing.collect = [](const fs::path&, const std::vector<fs::path>& files) {
    const auto launches = [](const fs::path& file) {
      return has_a_launch(read_file(file)) && author_of(file) == Author::user;
    };
    return Words(std::ranges::any_of(files, launches) ? 1 : 0);
  };
  return !run_compiler(listing, options).empty();
} catch (const Error&) {
  return true;  // Compiling it will tell what is wrong.
}

BothSides compile_both_sides(const fs::path& source, const CompileOptions& options) try {
  if (is_clang(options.compiler)) throw Error("it is compiled by clang");
  Words arguments = without_host_optimisation(options.flags);
  arguments.insert(arguments.end(), {"-dryrun", "-c", "-w", "-lineinfo", "--keep", "-Xcompiler",
                                     "-O0,-S,-g0,-w,-fno-lto,-fno-sanitize=all"});
  if (const std::string& arch = options.virtual_arch; !arch.empty())
    arguments.push_back(fmt::format("-gencode=arch=compute{0},code=compute{0}", arch.substr(arch.find('_'))));
  Words outputs = cached(key_of(arguments, including(source), options), [&] {
    const TemporaryDirectory scratch;
    write_file(scratch / "input.cu", including(source));
    arguments.insert(
        arguments.end(),
        {"-Xcompiler", "-fdump-tree-ssa-lineno-asmname-blocks-uid=" + (scratch / "host").string(),
         "--keep-dir", scratch.path(), "-o", scratch / "output", scratch / "input.cu"});
    refuse_shell_syntax(arguments);
    const ProcessResult dry_run = run_tool(options.compiler, arguments, "its host code does not compile",
                                           options.compiler, options.directory);
    const std::vector<fs::path> files = build_both_sides(dry_run.err, scratch.path(), options.directory);
    if (!fs::exists(scratch / "host")) throw Error("its host compiler is not g++");
    return Made{{read_file(scratch / "input.ptx"), read_file(scratch / "host")}, files};
  });
  return {std::move(outputs[0]), std::move(outputs[1]), ""};
} catch (const Error& error) {
  return {compile_source(source, options), "", error.what()};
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
  return run_compiler({{"-cubin", "-lineinfo", "-arch=" + options.arch},
                       "input.ptx",
                       acceptable_to_ptxas(ptx),
                       "does not assemble"},
                      nvcc)[0];
}

std::string newest_ptx_version(std::string_view failure) {
  constexpr std::string_view mark = "current version is '";
  const std::size_t at = failure.find(mark);
  return at == failure.npos ? "" : std::string(split(failure.substr(at + mark.size()), '\'').front());
}

std::string disassemble(std::string_view cubin, const std::string& compiler) {
  Words key = identity_of("nvdisasm", compiler);
  key.emplace_back(cubin);
  return cached(key, [&] {
    const TemporaryDirectory scratch;
    write_file(scratch / "input.cubin", cubin);
    return Made{{run_tool("nvdisasm", {"-c", "-gi", "-gp", scratch / "input.cubin"}, "cannot be disassembled",
                          compiler)
                     .out}};
  })[0];
}

std::string run_cuobjdump(std::vector<std::string> arguments, const fs::path& directory,
                          const std::string& compiler) {
  return run_tool("cuobjdump", std::move(arguments), "holds device code that cannot be read", compiler,
                  directory)
      .out;
}

}  // namespace wideload::input
