#include "support/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "support/error.h"

namespace wideload {

namespace fs = std::filesystem;

namespace {

std::uintmax_t size_of(const fs::path& path) {
  std::error_code failure;
  const std::uintmax_t size = fs::file_size(path, failure);
  if (failure) throw Error("cannot be read: {}", failure.message());
  return size;
}

// A tool that was just killed, or another thread, may still be adding files.
void remove_tree(const fs::path& path) {
  constexpr int attempts = 100;
  std::error_code failure;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    fs::remove_all(path, failure);
    if (!failure) return;
  }
}

}  // namespace

std::string extension_of(const fs::path& path) {
  std::string extension = path.extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

std::string read_file(const fs::path& path) {
  const std::uintmax_t size = size_of(path);
  if (size > max_file_bytes) throw Error("is larger than the limit of {} GiB", max_file_bytes >> 30);
  std::string content(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(content.data(), std::ssize(content))) {
    throw Error("cannot be read: {}", std::generic_category().message(errno));
  }
  return content;
}

void write_file(const fs::path& path, std::string_view content) {
  if (!(std::ofstream(path, std::ios::binary) << content).flush()) {
    throw Error("cannot write {}: {}", path.string(), std::generic_category().message(errno));
  }
}

void replace_file(const fs::path& path, std::string_view content) {
  const fs::path target = fs::weakly_canonical(path);  // A link stays a link.
  if (fs::exists(target) && !fs::is_regular_file(target))
    throw Error("cannot write {}: it is not a regular file", path.string());
  const fs::path draft = fmt::format("{}.{}.tmp", target.string(), getpid());
  const auto held = hold_interrupts();
  std::error_code failure;
  if (!(std::ofstream(draft, std::ios::binary) << content).flush())
    failure = {errno, std::generic_category()};
  if (!failure && fs::exists(target)) fs::permissions(draft, fs::status(target).permissions(), failure);
  if (!failure) fs::rename(draft, target, failure);
  if (!failure) return;
  std::error_code ignored;
  fs::remove(draft, ignored);
  throw Error("cannot write {}: {}", path.string(), failure.message());
}

MappedFile::MappedFile(const fs::path& path) {
  const std::uintmax_t size = size_of(path);
  if (size == 0) return;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const void* start = file < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  const int cause = errno;
  if (file >= 0) close(file);
  if (start == MAP_FAILED) throw Error("cannot be read: {}", std::generic_category().message(cause));
  bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

TemporaryDirectory::TemporaryDirectory() {
  std::string pattern = fs::absolute(fs::temp_directory_path() / "wideload-XXXXXX");
  const auto held = hold_interrupts();
  if (mkdtemp(pattern.data()) == nullptr) {
    throw Error("cannot create {}: {}", pattern, std::generic_category().message(errno));
  }
  path_ = pattern;
  on_interrupt_.emplace([this] { remove_tree(path_); });
}

TemporaryDirectory::~TemporaryDirectory() { remove_tree(path_); }

}  // namespace wideload
