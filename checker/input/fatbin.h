// The device code in objects, archives, libraries and executables: one fatbin for each translation unit.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace wideload::input {

/// Whether the bytes start as an ELF file, an archive or a fatbin does.
bool is_binary(std::string_view bytes);

/// cuobjdump could read the whole file, but it gives units of the same name one output file, and does not
/// say which cubin belongs to which PTX. So it gets one fatbin at a time.
std::vector<std::string_view> find_fatbins(std::string_view binary);

/// One fatbin, unpacked into a temporary directory.
class Fatbin {
 public:
  Fatbin(std::string_view bytes, std::string compiler);

  const std::set<std::string>& ptx_archs() const { return ptx_archs_; }
  const std::set<std::string>& cubin_archs() const { return cubin_archs_; }
  bool is_relocatable() const { return is_relocatable_; }
  bool has_unreadable_sass() const { return has_unreadable_sass_; }

  /// Whether it has entries, but only such as -dlto leaves.
  bool holds_only_intermediate_code() const {
    return has_entries_ && ptx_archs_.empty() && cubin_archs_.empty();
  }

  /// Which of `cubin_archs` is the code for `arch`; empty for none.
  std::string cubin_for(const std::string& arch) const;

  std::filesystem::path ptx_file(const std::string& arch) const;
  std::string cubin(const std::string& arch) const;

 private:
  std::string compiler_;
  TemporaryDirectory directory_;
  std::set<std::string> ptx_archs_, cubin_archs_;
  bool has_entries_, is_relocatable_ = false, has_unreadable_sass_ = false;
};

}  // namespace wideload::input
