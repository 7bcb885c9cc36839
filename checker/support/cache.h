// What the compilers made in earlier runs. It lies in $WIDELOAD_CACHE, or else in the user's cache directory,
// and is off if that variable is empty. A cache that is damaged or cannot be written is as good as none.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace wideload {

struct Made {
  std::vector<std::string> outputs;
  std::vector<std::filesystem::path> files_read{};  ///< Besides what the key holds.
};

/// The outputs of `make`, or those of an earlier call with the same key, if no file that it read has changed.
std::vector<std::string> cached(const std::vector<std::string>& key, const std::function<Made()>& make);

}  // namespace wideload
