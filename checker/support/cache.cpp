#include "support/cache.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace wideload {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

constexpr std::uintmax_t most_bytes = std::uintmax_t{2} << 30;
constexpr std::string_view extension = ".wideload1";  // The number is that of the format.

fs::path directory() {
  if (const char* chosen = std::getenv("WIDELOAD_CACHE")) return chosen;
  if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches != nullptr && *caches != 0)
    return fs::path(caches) / "wideload";
  const char* home = std::getenv("HOME");
  return home == nullptr || *home == 0 ? "" : fs::path(home) / ".cache/wideload";
}

std::string digest(std::string_view bytes) {
  const std::hash<std::string_view> hash;
  return fmt::format("{:016x}{:016x}", hash(bytes), hash(bytes.substr(bytes.size() / 2)));
}

// Each string follows its length and a colon.
std::string packed(const Strings& strings) {
  std::string bytes;
  for (const std::string& text : strings) bytes += std::to_string(text.size()) + ":" + text;
  return bytes;
}

Strings unpacked(std::string_view bytes) {
  Strings strings;
  while (!bytes.empty()) {
    const std::size_t colon = bytes.find(':');
    const auto length = parse_integer<std::size_t>(bytes.substr(0, colon));
    if (colon == bytes.npos || !length || *length > bytes.size() - colon - 1) throw Error("is damaged");
    strings.emplace_back(bytes.substr(colon + 1, *length));
    bytes.remove_prefix(colon + 1 + *length);
  }
  return strings;
}

// An entry is the files that were read, their digests, the outputs, and a digest of those.
std::optional<Strings> load(const fs::path& entry) try {
  const Strings parts = unpacked(read_file(entry));
  if (parts.size() != 4 || digest(parts[2]) != parts[3]) return std::nullopt;
  Strings digests;
  for (const std::string& file : unpacked(parts[0])) digests.push_back(digest(read_file(file)));
  if (packed(digests) != parts[1]) return std::nullopt;
  std::error_code read_only;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), read_only);
  return unpacked(parts[2]);
} catch (const Error&) {
  return std::nullopt;
}

void evict_oldest(const fs::path& folder) {
  std::vector<std::pair<fs::file_time_type, fs::directory_entry>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == extension) entries.emplace_back(entry.last_write_time(), entry);
  }
  std::ranges::sort(entries, std::greater());
  std::uintmax_t bytes = 0;
  for (const auto& [time, entry] : entries) {
    bytes += entry.file_size();
    if (bytes > most_bytes) fs::remove(entry);
  }
}

// Returns false if it was not stored.
bool store(const fs::path& entry, const Made& made, fs::file_time_type start) try {
  Strings files, digests;
  for (const fs::path& file : made.files_read) {
    files.push_back(file);
    digests.push_back(digest(read_file(file)));
    if (fs::last_write_time(file) > start) return false;  // The compiler may have seen it as it was before.
  }
  fs::create_directories(entry.parent_path());
  const std::string outputs = packed(made.outputs);
  replace_file(entry, packed({packed(files), packed(digests), outputs, digest(outputs)}));
  static std::once_flag once;
  std::call_once(once, evict_oldest, entry.parent_path());
  return true;
} catch (const std::runtime_error&) {
  return false;
}

}  // namespace

Strings cached(const Strings& key, const std::function<Made()>& make) {
  const fs::path folder = directory();
  if (folder.empty()) return make().outputs;
  const fs::path entry = folder / (digest(packed(key)) + std::string(extension));
  if (auto outputs = load(entry)) return *std::move(outputs);
  const auto start = fs::file_time_type::clock::now();
  Made made = make();
  store(entry, made, start);
  return std::move(made.outputs);
}

}  // namespace wideload
