#include "input/fatbin.h"

#include <cstdint>

#include "input/elf.h"
#include "input/toolchain.h"
#include "support/error.h"
#include "support/text.h"

namespace wideload::input {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

// A header is the magic number, version 1, its own size, and the size of the entries in 8 bytes. An entry
// starts with its kind and its version in 2 bytes each, the size of its header in 4, and of its payload in 8.
constexpr auto header_start = "\x50\xED\x55\xBA\x01\x00\x10\x00"sv;
constexpr std::size_t header_bytes = 16;
constexpr auto entry_version = "\x01\x01"sv;
constexpr std::uint16_t ptx_kind = 1;
constexpr const char *packed_name = "packed.fatbin", *ptx_only_name = "ptx.fatbin";

template <class Number>
Number number_at(std::string_view bytes, std::size_t offset) {
  Number number = 0;
  if (bytes.size() < offset + sizeof number) throw Error("is truncated in its device code");
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number, offset);
  return number;
}

// cuobjdump stops at a cubin that it does not like, even when it is asked for PTX.
std::string with_ptx_only(std::string_view fatbin) {
  std::string entries;
  for (std::string_view rest = fatbin.substr(header_bytes); !rest.empty();) {
    const auto payload = number_at<std::uint64_t>(rest, 8);
    const std::uint64_t size = number_at<std::uint32_t>(rest, 4) + payload;
    if (size < header_bytes || size > rest.size() || payload > size) throw Error("has damaged device code");
    if (number_at<std::uint16_t>(rest, 0) == ptx_kind) entries += rest.substr(0, size);
    rest.remove_prefix(size);
  }
  if (entries.empty()) return "";
  const std::uint64_t size = entries.size();
  return std::string(header_start).append(reinterpret_cast<const char*>(&size), sizeof size) + entries;
}

fs::path file_ending(const fs::path& directory, const std::string& suffix) {
  for (const fs::path& file : fs::directory_iterator(directory)) {
    if (file.string().ends_with(suffix)) return file;
  }
  throw Error("cuobjdump lists a file {}, but did not extract it", suffix);
}

// From a name such as "rows.sm_90.ptx".
void add_arch(std::string_view name, std::set<std::string>& archs) {
  const auto parts = split(name, '.');
  if (parts.size() > 2 && is_arch(parts[parts.size() - 2])) archs.emplace(parts[parts.size() - 2]);
}

}  // namespace

bool is_binary(std::string_view bytes) {
  return is_elf(bytes) || is_archive(bytes) || bytes.starts_with(header_start);
}

std::vector<std::string_view> find_fatbins(std::string_view binary) {
  std::vector<std::string_view> fatbins;
  for (std::size_t at = 0; (at = binary.find(header_start)) != binary.npos;) {
    binary.remove_prefix(at);
    if (binary.size() < header_bytes + 4 || binary.substr(header_bytes + 2, 2) != entry_version) {
      binary.remove_prefix(header_start.size());
      continue;
    }
    const auto size = number_at<std::uint64_t>(binary, header_start.size());
    if (size > binary.size() - header_bytes) throw Error("is truncated in its device code");
    fatbins.push_back(binary.substr(0, header_bytes + size));
    binary.remove_prefix(header_bytes + size);
  }
  return fatbins;
}

Fatbin::Fatbin(std::string_view bytes, std::string compiler)
    : compiler_(std::move(compiler)), has_entries_(bytes.size() > header_bytes) {
  write_file(directory_ / packed_name, bytes);
  if (const std::string ptx = with_ptx_only(bytes); !ptx.empty()) {
    write_file(directory_ / ptx_only_name, ptx);
    is_relocatable_ = contains(run_cuobjdump({"-xptx", "all", ptx_only_name}, directory_.path(), compiler_),
                               "--compile-only");
  }
  for (const fs::path& file : fs::directory_iterator(directory_.path())) add_arch(file.string(), ptx_archs_);
  try {
    const std::string names = run_cuobjdump({"-lelf", packed_name}, directory_.path(), compiler_);
    for (const std::string_view line : split(names, '\n')) add_arch(trim(line), cubin_archs_);
  } catch (const Error&) {
    if (ptx_archs_.empty()) throw;
    has_unreadable_sass_ = true;  // cuobjdump 13 refuses what CUDA 12.1 made for sm_90.
  }
}

std::string Fatbin::cubin_for(const std::string& arch) const {
  if (cubin_archs_.contains(arch)) return arch;
  // A family's cubin is listed under the plain name, and so is that of sm_90a in older fatbins.
  const std::string plain = fmt::format("sm_{}", generation_of(arch));
  for (const std::string& name : {plain, plain + "a"}) {
    if (cubin_archs_.contains(name)) return name;
  }
  return "";
}

fs::path Fatbin::ptx_file(const std::string& arch) const {
  return file_ending(directory_.path(), "." + arch + ".ptx");
}

std::string Fatbin::cubin(const std::string& arch) const {
  const TemporaryDirectory scratch;
  const std::string suffix = "." + cubin_for(arch) + ".cubin";
  run_cuobjdump({"-xelf", suffix, directory_ / packed_name}, scratch.path(), compiler_);
  return read_file(file_ending(scratch.path(), suffix));
}

}  // namespace wideload::input
