#include "ptx/debug_info.h"

#include <utility>

#include "ptx/lexer.h"
#include "support/error.h"

namespace wideload::ptx {
namespace {

using Kind = DebugEntry::Kind;
using std::uint64_t;

// The numbers are those of the DWARF standard, versions 2 to 4.
Kind kind_of(uint64_t tag) {
  static const std::map<uint64_t, Kind> kinds{
      {0x01, Kind::array},  {0x02, Kind::record},  {0x04, Kind::enumeration}, {0x05, Kind::parameter},
      {0x0d, Kind::member}, {0x0f, Kind::pointer}, {0x10, Kind::pointer},     {0x13, Kind::record},
      {0x16, Kind::alias},  {0x17, Kind::record},  {0x1c, Kind::member},      {0x21, Kind::dimension},
      {0x24, Kind::number}, {0x26, Kind::alias},   {0x2e, Kind::function},    {0x35, Kind::alias},
      {0x37, Kind::alias},  {0x42, Kind::pointer}};
  const auto found = kinds.find(tag);
  return found == kinds.end() ? Kind::other : found->second;
}

enum class Attribute : std::uint16_t {
  name = 0x03,
  byte_size = 0x0b,
  bit_size = 0x0d,
  upper_bound = 0x2f,
  abstract_origin = 0x31,
  count = 0x37,
  member_location = 0x38,
  encoding = 0x3e,
  specification = 0x47,
  type = 0x49,
  linkage_name = 0x6e,
  mips_linkage_name = 0x2007,
};

enum class Form : std::uint8_t {
  address = 0x01,
  block2 = 0x03,
  block4 = 0x04,
  data2 = 0x05,
  data4 = 0x06,
  data8 = 0x07,
  string = 0x08,
  block = 0x09,
  block1 = 0x0a,
  data1 = 0x0b,
  flag = 0x0c,
  signed_data = 0x0d,
  string_offset = 0x0e,
  unsigned_data = 0x0f,
  section_reference = 0x10,
  reference4 = 0x13,
  section_offset = 0x17,
  expression = 0x18,
  flag_present = 0x19,
};

constexpr uint64_t float_encoding = 0x04, signed_encoding = 0x05;
constexpr char add_constant = 0x23;  // DW_OP_plus_uconst

// `.b8 1,2  .b32 label` gives six bytes. Labels only lead to code and lines, so they are zeros.
std::string bytes_of(std::string_view directives) {
  std::string bytes;
  int width = 1;
  for (Lexer lexer(directives); lexer.peek().kind != Token::Kind::end;) {
    const Token next = lexer.peek();
    if (const auto type = next.is_directive() ? type_named(next.text.substr(1)) : std::nullopt) {
      width = std::min(type->bits / 8, 8);
      lexer.take();
    } else if (!lexer.accept(',')) {
      const bool is_negative = lexer.accept('-');
      uint64_t value = 0;
      if (lexer.peek().kind == Token::Kind::number) {
        value = lexer.integer();
      } else {
        lexer.take();
      }
      if (lexer.accept(':')) continue;
      while (lexer.accept('+') || lexer.accept('-')) lexer.take();
      if (is_negative) value = -value;
      for (int byte = 0; byte < width; ++byte) bytes += static_cast<char>(value >> 8 * byte);
    }
  }
  return bytes;
}

class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : bytes_(bytes) {}

  bool done() const { return at_ == bytes_.size(); }
  uint64_t position() const { return at_; }

  std::string_view take(uint64_t count) {
    if (count > bytes_.size() - at_) throw Error("its debug information is truncated");
    return bytes_.substr(std::exchange(at_, at_ + count), count);
  }

  uint64_t fixed(int count) {
    uint64_t value = 0;
    take(count).copy(reinterpret_cast<char*>(&value), count);
    return value;
  }

  // Seven bits to a byte, the lowest first; the eighth says that more follow.
  uint64_t variable() {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const uint64_t byte = fixed(1);
      if (shift < 64) value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  std::string_view text() {
    const std::string_view text = take(bytes_.find('\0', at_) - at_);
    take(1);
    return text;
  }

 private:
  std::string_view bytes_;
  uint64_t at_ = 0;
};

// What the entries of one code have in common.
struct Abbreviation {
  Kind kind;
  bool has_children;
  std::vector<std::pair<Attribute, Form>> attributes{};
};

std::map<uint64_t, Abbreviation> read_abbreviations(std::string_view bytes) {
  constexpr std::size_t most_attributes = 64;  // Some take no bytes, so this bounds the time for an entry.
  std::map<uint64_t, Abbreviation> all;
  Cursor cursor(bytes);
  while (const uint64_t code = cursor.done() ? 0 : cursor.variable()) {
    Abbreviation abbreviation{kind_of(cursor.variable()), cursor.fixed(1) != 0};
    while (const uint64_t attribute = cursor.variable())
      abbreviation.attributes.emplace_back(static_cast<Attribute>(attribute),
                                           static_cast<Form>(cursor.variable()));
    cursor.variable();
    if (abbreviation.attributes.size() > most_attributes) throw Error("its debug information is damaged");
    all.emplace(code, std::move(abbreviation));
  }
  return all;
}

struct AttributeValue {
  uint64_t number = 0;
  std::string_view bytes{};
};

AttributeValue read_value(Cursor& cursor, Form form) {
  switch (form) {
    case Form::flag_present:
      return {1};
    case Form::data1:
    case Form::flag:
      return {cursor.fixed(1)};
    case Form::data2:
      return {cursor.fixed(2)};
    case Form::data4:
    case Form::reference4:
    case Form::section_offset:
    case Form::string_offset:
      return {cursor.fixed(4)};
    case Form::data8:
    case Form::address:
    case Form::section_reference:
      return {cursor.fixed(8)};
    case Form::signed_data:
    case Form::unsigned_data:
      return {cursor.variable()};
    case Form::string:
      return {0, cursor.text()};
    case Form::block1:
      return {0, cursor.take(cursor.fixed(1))};
    case Form::block2:
      return {0, cursor.take(cursor.fixed(2))};
    case Form::block4:
      return {0, cursor.take(cursor.fixed(4))};
    case Form::block:
    case Form::expression:
      return {0, cursor.take(cursor.variable())};
  }
  throw Error("its debug information has a form that is not known");
}

void set(DebugEntry& entry, Attribute attribute, const AttributeValue& value) {
  switch (attribute) {
    case Attribute::name:
      entry.name = value.bytes;
      break;
    case Attribute::linkage_name:
    case Attribute::mips_linkage_name:
      entry.symbol = value.bytes;
      break;
    case Attribute::byte_size:
      entry.bytes = value.number;
      break;
    case Attribute::bit_size:
      entry.is_bit_field = true;
      break;
    case Attribute::count:
    case Attribute::upper_bound:
      entry.count = value.number + (attribute == Attribute::upper_bound ? 1 : 0);
      break;
    case Attribute::member_location:
      if (value.bytes.empty()) entry.offset = value.number;
      if (value.bytes.starts_with(add_constant)) entry.offset = Cursor(value.bytes.substr(1)).variable();
      break;
    case Attribute::encoding:
      entry.is_float = value.number == float_encoding;
      entry.is_signed = value.number == signed_encoding;
      break;
    case Attribute::type:
      entry.type = value.number;
      break;
    case Attribute::abstract_origin:
    case Attribute::specification:
      entry.declaration = value.number;
      break;
  }
}

}  // namespace

DebugInfo read_debug_info(const Module& module) {
  const std::string bytes = bytes_of(module.debug_entries);
  if (bytes.empty()) return {};
  const auto abbreviations = read_abbreviations(bytes_of(module.debug_abbreviations));
  Cursor cursor(bytes);
  constexpr int header_bytes =
      11;  // PTX has one unit: its length, version, abbreviations and size of addresses.
  cursor.take(header_bytes);

  DebugInfo info;
  std::vector<DebugEntry*> parents;
  do {
    const uint64_t position = cursor.position(), code = cursor.variable();
    const auto abbreviation = abbreviations.find(code);
    if (code == 0 && !parents.empty()) {
      parents.pop_back();
      continue;
    }
    if (abbreviation == abbreviations.end()) throw Error("its debug information is damaged");
    DebugEntry& entry = info[position];
    entry.kind = abbreviation->second.kind;
    for (const auto& [attribute, form] : abbreviation->second.attributes)
      set(entry, attribute, read_value(cursor, form));
    if (!parents.empty()) parents.back()->children.push_back(position);
    if (abbreviation->second.has_children) parents.push_back(&entry);
  } while (!parents.empty() && !cursor.done());
  return info;
}

}  // namespace wideload::ptx
