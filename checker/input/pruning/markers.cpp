#include "input/pruning/markers.h"

#include "support/text.h"

namespace wideload::input {

std::vector<Marker> markers_in(std::string_view source) {
  std::vector<Marker> markers;
  for (const std::string_view line : split(source, '\n')) {
    const std::size_t opening = line.starts_with("# ") ? line.find('"') : line.npos;
    if (opening == line.npos) continue;
    const std::size_t closing = line.rfind('"');
    const std::string_view flags = line.substr(closing);
    Marker& marker = markers.emplace_back(Marker{line, "", contains(flags, "1"), contains(flags, "3")});
    for (std::size_t at = opening + 1; at < closing; ++at) marker.file += line[at += line[at] == '\\'];
  }
  return markers;
}

}  // namespace wideload::input
