// Runs NVIDIA's tools. nvcc pastes its arguments into shell commands, so it is only ever given files
// that Wideload has named itself. The other tools are looked for beside `compiler` too.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace wideload::input {

inline constexpr const char* default_arch = "sm_90";

struct CompileOptions {
  std::string arch{};
  std::string virtual_arch{};  ///< What source is compiled for, as sm_NN. Empty for the compiler's default.
  std::vector<std::string> flags{};
  std::string compiler = "nvcc";  ///< nvcc or clang, as a path or as a name to look up.
  std::string directory{};        ///< Where the compiler runs. Empty for the current one.
};

bool is_clang(std::string_view compiler);

bool is_arch(std::string_view name);

/// 90 for "sm_90a".
int generation_of(std::string_view arch);

/// CUDA C++ to PTX with line information.
std::string compile_source(const std::filesystem::path& source, const CompileOptions& options);

/// Whether the source, or a header that is not the toolkit's, has the words of a launch.
bool may_launch(const std::filesystem::path& source, const CompileOptions& options);

struct BothSides {
  std::string ptx;
  std::string host;     ///< As host::parse_gimple reads it.
  std::string failure;  ///< Why `host` is empty.
};

/// The same PTX, and the host's code from the same run of the compiler.
BothSides compile_both_sides(const std::filesystem::path& source, const CompileOptions& options);

/// The same with debug information, and with `appendix` after the source. Only its types are of use.
std::string compile_for_debugging(const std::filesystem::path& source, std::string_view appendix,
                                  CompileOptions options);

/// PTX to a cubin whose instructions name their lines in `ptx`.
std::string assemble(std::string_view ptx, const CompileOptions& options);

/// "9.0" from a failure of `assemble` that says the PTX is too new; empty for any other.
std::string newest_ptx_version(std::string_view failure);

/// A cubin to the text that sass::parse_listing reads.
std::string disassemble(std::string_view cubin, const std::string& compiler);

/// What cuobjdump prints. It extracts into `directory`.
std::string run_cuobjdump(std::vector<std::string> arguments, const std::filesystem::path& directory,
                          const std::string& compiler);

}  // namespace wideload::input
