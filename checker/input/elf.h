// The containers of compiled code: ELF files, for the host or the device, and archives of them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wideload::input {

struct Section {
  std::string_view name;
  std::string_view content;  ///< Empty for one that takes no room in the file.
  std::uint64_t bytes = 0;
};

bool is_elf(std::string_view bytes);

/// Whether it is an ELF file for a GPU.
bool is_cubin(std::string_view bytes);

/// Throws an Error unless the whole file is there. A 32-bit file, which can hold no CUDA, has none.
std::vector<Section> sections_of(std::string_view elf);

struct Member {
  std::string name;
  std::string_view content;
};

bool is_archive(std::string_view bytes);

/// Throws an Error unless the whole archive is there.
std::vector<Member> members_of(std::string_view archive);

}  // namespace wideload::input
