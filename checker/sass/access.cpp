#include "sass/access.h"

#include <unordered_map>

#include "support/text.h"

namespace wideload::sass {
namespace {

using enum AccessKind;
using enum Direction;

struct Meaning {
  AccessKind kind;
  Direction direction;
  Space space;
};

const std::unordered_map<std::string_view, Meaning> meanings{
    {"LD", {plain, load, Space::generic}},
    {"ST", {plain, store, Space::generic}},
    {"LDG", {plain, load, Space::global}},
    {"LDGMC", {plain, load, Space::global}},
    {"STG", {plain, store, Space::global}},
    {"LDS", {plain, load, Space::shared}},
    {"STS", {plain, store, Space::shared}},
    {"STAS", {plain, store, Space::shared}},
    {"LDL", {plain, load, Space::local}},
    {"STL", {plain, store, Space::local}},
    {"ATOM", {atomic, store, Space::generic}},
    {"ATOMG", {atomic, store, Space::global}},
    {"ATOMS", {atomic, store, Space::shared}},
    {"RED", {atomic, store, Space::global}},
    {"REDG", {atomic, store, Space::global}},
    {"REDAS", {atomic, store, Space::shared}},
    {"LDGSTS", {async_copy, load, Space::global}},
    {"LDSM", {matrix, load, Space::shared}},
    {"STSM", {matrix, store, Space::shared}},
    {"UBLKCP", {bulk_copy, load, Space::global}},
    {"UBLKRED", {bulk_copy, store, Space::global}},
    {"UTMALDG", {tensor_copy, load, Space::global}},
    {"UTMASTG", {tensor_copy, store, Space::global}},
    {"UTMAREDG", {tensor_copy, store, Space::global}},
    {"LDTM", {tensor_memory, load, Space::tensor}},
    {"STTM", {tensor_memory, store, Space::tensor}},
    {"TXD", {texture, load, Space::texture}},
    {"SURED", {texture, store, Space::texture}},
    {"TEX", {texture, load, Space::texture}},
    {"TLD", {texture, load, Space::texture}},
    {"TLD4", {texture, load, Space::texture}},
    {"SULD", {texture, load, Space::texture}},
    {"SUST", {texture, store, Space::texture}},
};

// `64`, `U16`, `F32x4` and `BF16x2` are widths; 32 bits go unsaid.
int bytes_named(const std::vector<std::string_view>& modifiers) {
  for (std::string_view modifier : modifiers) {
    modifier.remove_prefix(std::min(modifier.find_first_not_of("BFSU"), modifier.size()));
    const std::size_t times = modifier.find('x');
    const int bits = parse_integer<std::uint16_t>(modifier.substr(0, times)).value_or(0);
    const int count =
        times == modifier.npos ? 1 : parse_integer<std::uint8_t>(modifier.substr(times + 1)).value_or(1);
    if (bits >= 8 && bits % 8 == 0) return bits / 8 * count;
  }
  return 4;
}

// `__constant__` data is in bank 3 or, before linking, named by a symbol. Any instruction can read it.
std::optional<Access> decode_constant_read(std::string_view opcode, std::string_view operands) {
  if (!contains(operands, "c[0x3]") && !contains(operands, "c[`(")) return std::nullopt;
  const bool is_load = opcode.starts_with("LDC") || opcode.starts_with("ULDC");
  const int bytes = is_load ? bytes_named(split(opcode, '.')) : opcode.starts_with('D') ? 8 : 4;
  return Access{std::string(opcode), plain, load, Space::constant, bytes};
}

}  // namespace

std::optional<Access> decode_access(std::string_view opcode, std::string_view operands) {
  const auto found = meanings.find(opcode.substr(0, opcode.find('.')));
  if (found == meanings.end()) return decode_constant_read(opcode, operands);

  const auto [kind, direction, space] = found->second;
  Access access{std::string(opcode), kind, direction, space};
  if (kind == matrix) {
    access.bytes = opcode.ends_with(".4") ? 16 : opcode.ends_with(".2") ? 8 : 4;
  } else if (kind == plain || kind == atomic || kind == async_copy) {
    access.bytes = bytes_named(split(opcode, '.'));
  } else if (opcode.starts_with("UBLKCP.G")) {
    access.direction = store;
  }
  return access;
}

}  // namespace wideload::sass
