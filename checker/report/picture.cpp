#include "report/picture.h"

#include <map>

#include "report/excerpt.h"
#include "rules/phrases.h"
#include "simulate/hardware.h"

namespace wideload::report {
namespace {

using analysis::bank_bytes;
using analysis::bank_count;
using analysis::Pattern;
using analysis::sector_bytes;

std::vector<int> active_lanes(const Pattern& pattern, int first, int count) {
  std::vector<int> lanes;
  for (int lane = first; lane < first + count; ++lane) {
    if ((pattern.lanes >> lane & 1) != 0) lanes.push_back(lane);
  }
  return lanes;
}

// "0-7, 16"
std::string lane_ranges(const std::vector<int>& lanes) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < lanes.size(); first = ++last) {
    while (last + 1 < lanes.size() && lanes[last + 1] == lanes[last] + 1) ++last;
    ranges.push_back(first == last ? std::to_string(lanes[first])
                                   : fmt::format("{}-{}", lanes[first], lanes[last]));
  }
  return join(ranges, ", ");
}

std::string sector_picture(const Pattern& pattern, Style style) {
  struct Sector {
    std::string bytes = std::string(sector_bytes, '.');
    std::vector<int> lanes;
  };
  std::map<std::int64_t, Sector> sectors;
  for (const int lane : active_lanes(pattern, 0, std::ssize(pattern.addresses))) {
    const std::int64_t within = pattern.addresses[lane] & (sector_bytes - 1);
    Sector& sector = sectors[pattern.addresses[lane] - within];
    sector.bytes.replace(within, pattern.bytes, pattern.bytes, '#');
    sector.lanes.push_back(lane);
  }
  std::string text = remark(
      fmt::format("{} touched, {} needed", counted(pattern.sectors, "sector"), pattern.sectors_needed));
  text += fmt::format("\n{:>10}  {:<34}  lanes\n", "byte", " sector (# is used)");
  for (const auto& [start, sector] : sectors) {
    const Colour colour = contains(sector.bytes, ".") ? Colour::magenta : Colour::green;
    text += fmt::format("{:>10}  [{}]  {}\n", start, style(colour, sector.bytes), lane_ranges(sector.lanes));
  }
  return text;
}

// The rows of the lanes that are served together. A cell names the first lane that wants the bank's word.
std::vector<std::string> passes_of(const Pattern& pattern, const std::vector<int>& lanes) {
  constexpr int cell = 3;
  std::map<std::int64_t, std::vector<int>> words;
  for (const int lane : lanes) {
    for (int byte = 0; byte < pattern.bytes; byte += bank_bytes)
      words[(pattern.addresses[lane] + byte) / bank_bytes].push_back(lane);
  }
  std::string idle;
  for (int bank = 0; bank < bank_count; ++bank) idle += " . ";
  std::vector<std::string> rows;
  std::array<std::size_t, bank_count> queued{};
  for (const auto& [word, readers] : words) {
    const std::int64_t bank = word & (bank_count - 1);
    if (queued[bank] == rows.size()) rows.push_back(idle);
    rows[queued[bank]++].replace(cell * bank, cell,
                                 fmt::format("{:>2}{}", readers[0], readers.size() > 1 ? '+' : ' '));
  }
  return rows;
}

std::string bank_picture(const Pattern& pattern, Style style) {
  std::string text =
      remark(fmt::format("{} taken, {} needed; a cell is a lane, and + means that others share its word",
                         counted(pattern.passes, "pass"), pattern.passes_needed));
  text += "\n   bank";
  for (int bank = 0; bank < bank_count; ++bank) text += fmt::format("{:>3}", bank);
  text += "\n";
  const int together = analysis::lanes_served_together(pattern);
  for (int first = 0, pass = 0; first < std::ssize(pattern.addresses); first += together) {
    Colour colour = Colour::green;
    for (std::string& row : passes_of(pattern, active_lanes(pattern, first, together))) {
      if (row.ends_with(' ')) row.pop_back();
      text += fmt::format("pass {:>2} {}\n", ++pass, style(colour, row));
      colour = Colour::magenta;
    }
  }
  return text;
}

}  // namespace

std::string pictures(const std::vector<analysis::WarpView>& views, Style style) {
  input::Sources sources;
  std::vector<std::string> drawn;
  for (const auto& [kernel, arch, source, access] : views) {
    std::string text =
        style(Colour::bold, place_of(source) + ": " + printable(rules::noun_as_compiled(access))) + "\n";
    text += quoted_line(source, sources) + remark(fmt::format("in {}, for {}", kernel, arch));
    if (const auto& pattern = access.pattern) {
      if (!pattern->conditions.empty()) text += remark("with " + pattern->conditions);
      text += pattern->passes > 0 ? bank_picture(*pattern, style) : sector_picture(*pattern, style);
    } else {
      text += remark("not drawn: " + std::string(wording_of(*access.pattern_unknown).text));
    }
    drawn.push_back(std::move(text));
  }
  return join(drawn, "\n");
}

}  // namespace wideload::report
