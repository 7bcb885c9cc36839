#include "input/elf.h"

#include <ar.h>
#include <elf.h>

#include "support/error.h"
#include "support/text.h"

namespace wideload::input {
namespace {

std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw Error("is truncated or damaged");
  return bytes.substr(offset, size);
}

std::string_view text_at(std::string_view bytes, std::uint64_t offset, std::string_view terminator) {
  const std::string_view rest = slice(bytes, offset, bytes.size() - offset);
  return rest.substr(0, rest.find(terminator));
}

template <class Record>
Record record_at(std::string_view bytes, std::uint64_t offset) {
  Record record;
  slice(bytes, offset, sizeof record).copy(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

}  // namespace

bool is_elf(std::string_view bytes) { return bytes.starts_with(ELFMAG); }

bool is_cubin(std::string_view bytes) {
  return is_elf(bytes) && record_at<Elf32_Ehdr>(bytes, 0).e_machine == EM_CUDA;
}

std::vector<Section> sections_of(std::string_view elf) {
  if (record_at<Elf32_Ehdr>(elf, 0).e_ident[EI_CLASS] == ELFCLASS32) return {};
  const auto header = record_at<Elf64_Ehdr>(elf, 0);
  slice(elf, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));  // These come last in a cubin.
  if (header.e_shoff == 0) return {};
  const std::string_view table = slice(elf, header.e_shoff, elf.size() - header.e_shoff);
  const auto section = [&](std::uint64_t index) {
    return record_at<Elf64_Shdr>(table, index * sizeof(Elf64_Shdr));
  };
  // Numbers that do not fit the header stand in the first section.
  const std::uint64_t count = header.e_shnum != 0 ? header.e_shnum : section(0).sh_size;
  const Elf64_Shdr strings =
      section(header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : section(0).sh_link);
  const std::string_view names = slice(elf, strings.sh_offset, strings.sh_size);

  std::vector<Section> sections;
  for (std::uint64_t index = 1; index < count; ++index) {
    const Elf64_Shdr current = section(index);
    const bool has_content = current.sh_type == SHT_PROGBITS;
    sections.push_back({text_at(names, current.sh_name, {"\0", 1}),
                        has_content ? slice(elf, current.sh_offset, current.sh_size) : "", current.sh_size});
  }
  return sections;
}

bool is_archive(std::string_view bytes) { return bytes.starts_with(ARMAG); }

std::vector<Member> members_of(std::string_view archive) {
  std::vector<Member> members;
  std::string_view long_names;
  for (std::uint64_t at = SARMAG; at < archive.size();) {
    const auto header = record_at<ar_hdr>(archive, at);
    const auto size = parse_integer<std::uint64_t>(trim({header.ar_size, sizeof header.ar_size}));
    const std::string_view content = slice(archive, at + sizeof header, size.value_or(UINT64_MAX));
    at += sizeof header + content.size() + content.size() % 2;

    // "name/", "/12" for a name that stands at byte 12 of the member "//", and "/" for the symbols.
    const std::string_view name = trim({header.ar_name, sizeof header.ar_name});
    if (name == "//") {
      long_names = content;
    } else if (!name.starts_with('/')) {
      members.push_back({std::string(text_at(name, 0, "/")), content});
    } else if (const auto offset = parse_integer<std::uint64_t>(name.substr(1))) {
      members.push_back({std::string(text_at(long_names, *offset, "/\n")), content});
    }
  }
  return members;
}

}  // namespace wideload::input
