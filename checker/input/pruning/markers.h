// The lines `# 12 "file" 1 3` of preprocessed code, which tell where each part of it came from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wideload::input {

struct Marker {
  std::string_view line;
  std::string file;
  bool is_entered = false;  ///< By an `#include`. Any other may be a name that `#line` made up.
  bool is_of_the_system = false;
};

std::vector<Marker> markers_in(std::string_view source);

}  // namespace wideload::input
