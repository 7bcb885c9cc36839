#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "support/interrupt.h"

namespace wideload {

inline constexpr std::uintmax_t max_file_bytes = std::uintmax_t{1} << 30;

/// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);

/// Throws an Error unless `path` is a regular file of at most `max_file_bytes`.
std::string read_file(const std::filesystem::path& path);

void write_file(const std::filesystem::path& path, std::string_view content);

/// Writes beside `path` and renames, so that `path` is always whole: the old content or the new. It
/// keeps its mode.
void replace_file(const std::filesystem::path& path, std::string_view content);

/// A file of any size, read on demand.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

/// A private directory that is removed with the object, or by an interrupt.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
  std::optional<OnInterrupt> on_interrupt_;
};

}  // namespace wideload
