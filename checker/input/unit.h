#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "input/fatbin.h"
#include "input/toolchain.h"
#include "model/signature.h"
#include "ptx/module.h"
#include "sass/listing.h"

namespace wideload::host {
struct Launches;
}

namespace wideload::input {

/// Where a unit comes from. An empty `options.arch` means the file's own, or the compiler's.
struct Origin {
  enum class Kind { source, ptx, cubin, fatbin };
  std::string path;
  Kind kind = Kind::source;
  CompileOptions options{};
  std::string member{};  ///< Of an archive.
  std::shared_ptr<const Fatbin> fatbin{};
  std::string ptx_arch{};        ///< Which of the fatbin's PTX; empty for none.
  std::uintmax_t ptx_bytes = 0;  ///< Zero for source.
  bool was_found = false;        ///< As against named, so nothing is said if it holds no kernel.
  bool may_be_linked = false;    ///< It may repeat kernels of relocatable units in the same file.
};

/// "lib.a(unit.o)", or `path` if there is no member.
std::string name_of_member(const std::string& path, const std::string& member);

/// What the command will ask of a unit, so that no tool runs in vain.
struct Needs {
  bool facts = true;
  bool inventory = false;
  bool sass_without_lines = true;  ///< Whether code without line information is assembled and disassembled.
  bool sass = true;
  bool host = true;  ///< Whether the launches are read, where there are facts.
};

/// One translation unit for one architecture, as PTX and as SASS. Either may have no functions.
struct Unit {
  std::string path;
  std::string arch;
  ptx::Module ptx;
  sass::Listing sass;
  std::optional<sass::Listing> shipped;  ///< A binary's own SASS, where that names no lines of the PTX.
  std::map<std::string, std::uint64_t, std::less<>> shared_bytes;
  std::map<std::string, std::vector<analysis::Parameter>, std::less<>>
      signatures;  ///< By symbol, where debug information may tell.
  /// Null without host code that launches. Judging a kernel adds to its graph.
  std::shared_ptr<host::Launches> host;
  bool has_unread_host = false;                  ///< It may launch, and was meant to be read.
  std::vector<std::string> kernels_without_ptx;  ///< Their symbols.
  std::vector<std::string> remarks;              ///< What was chosen or lost, for the user.
};

bool has_kernel(const Unit& unit);

Unit load_unit(const Origin& origin, const Needs& needs);

}  // namespace wideload::input
