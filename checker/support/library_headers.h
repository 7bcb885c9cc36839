// Which source files are not the user's: the headers of the CUDA toolkit, of the system and of Wideload.
#pragma once

#include <string>

namespace wideload {

enum class Author {
  user,
  third_party,       ///< In a folder that the user has excluded.
  toolkit,           ///< Intrinsics and the standard library, which do what the user's call says.
  template_library,  ///< CUB, Thrust, libcu++, cuRAND or Wideload, which choose widths and layouts
                     ///< themselves.
};

/// From where the file lies. Never `third_party`, which only the configuration knows.
Author author_of(const std::string& path);

}  // namespace wideload
