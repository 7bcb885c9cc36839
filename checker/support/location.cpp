#include "support/location.h"

#include <algorithm>
#include <filesystem>

#include "support/files.h"

namespace wideload {
namespace {

bool is_library(Author author) { return author == Author::toolkit || author == Author::template_library; }

SourceLine shortened(const SourceLine& source) { return {shown_path(source.file), source.line}; }

}  // namespace

std::string shown_path(const std::string& path) {
  static const std::string here = std::filesystem::current_path() / "";
  const std::string normal = std::filesystem::path(path).lexically_normal();
  return normal.starts_with(here) ? normal.substr(here.size()) : normal;
}

int LineTable::add_file(std::string path) {
  const Author author = author_of(path);
  files_.push_back({std::move(path), author});
  return static_cast<int>(files_.size()) - 1;
}

void LineTable::rename_file(int file, std::string path) {
  files_[file].author = author_of(path);
  files_[file].path = std::move(path);
}

void LineTable::exclude(const std::function<bool(const std::string&)>& is_excluded) {
  for (File& file : files_) {
    if (file.author == Author::user && is_excluded(file.path)) file.author = Author::third_party;
  }
}

std::vector<Author> LineTable::authors(int index) const {
  std::vector<Author> all;
  for (; index >= 0; index = entries_[index].caller) all.push_back(author_at(index));
  return all;
}

int LineTable::add(int file, int line, int caller) {
  entries_.push_back({file, line, caller});
  return static_cast<int>(entries_.size()) - 1;
}

std::vector<SourceLine> LineTable::trace(int index) const {
  std::vector<SourceLine> lines;
  for (; index >= 0; index = entries_[index].caller) {
    lines.push_back({files_[entries_[index].file].path, entries_[index].line});
  }
  return lines;
}

bool LineTable::is_in_library(int index) const { return index >= 0 && is_library(author_at(index)); }

bool LineTable::leads_to_user(int index) const {
  while (index >= 0 && author_at(index) != Author::user) index = entries_[index].caller;
  return index >= 0;
}

bool LineTable::is_in_template_library(int index) const {
  return index >= 0 && author_at(index) == Author::template_library;
}

Location locate(const LineTable& lines, const std::string& input, int source, int ptx_line) {
  if (source < 0) return {shortened({input, extension_of(input) == ".ptx" ? ptx_line : 0}), {}, {}, true};
  const std::vector<SourceLine> trace = lines.trace(source);
  const std::vector<Author> authors = lines.authors(source);
  std::vector<SourceLine> written;
  for (const Author author : {Author::user, Author::third_party}) {
    for (std::size_t frame = 0; frame < trace.size(); ++frame) {
      if (authors[frame] == author && trace[frame].line > 0) written.push_back(shortened(trace[frame]));
    }
    if (!written.empty()) break;
  }
  if (written.empty() && !is_library(authors.back())) return {shortened(trace.back()), {}};
  if (written.empty()) return {shortened({input, 0}), {}, shortened(trace.back())};
  written.erase(std::unique(written.begin(), written.end()), written.end());
  return {written.front(), {written.begin() + 1, written.end()}};
}

}  // namespace wideload
