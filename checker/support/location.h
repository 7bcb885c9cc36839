#pragma once

#include <compare>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/library_headers.h"

namespace wideload {

struct SourceLine {
  std::string file;
  int line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

/// Source lines with the calls that inlined them. Instructions hold an index into it, or -1.
class LineTable {
 public:
  int add_file(std::string path);
  void rename_file(int file, std::string path);
  int add(int file, int line, int caller);

  /// Takes the user's files for which `is_excluded` holds for a third party's.
  void exclude(const std::function<bool(const std::string&)>& is_excluded);

  /// Who wrote each line of `trace(index)`.
  std::vector<Author> authors(int index) const;

  /// The line at `index`, then each call that inlined it.
  std::vector<SourceLine> trace(int index) const;

  /// Whether the line at `index` itself is in a header of the toolkit, the system or Wideload.
  bool is_in_library(int index) const;

  /// Whether it, or a call that inlined it, is a line that the user wrote.
  bool leads_to_user(int index) const;

  /// Whether it is in CUB, Thrust, libcu++, cuRAND or Wideload, as against an intrinsic that the user called.
  bool is_in_template_library(int index) const;

 private:
  struct Entry {
    int file, line, caller;
  };
  struct File {
    std::string path;
    Author author = Author::user;
  };
  Author author_at(int index) const { return files_[entries_[index].file].author; }

  std::vector<File> files_;
  std::vector<Entry> entries_;
};

/// Where something is reported.
struct Location {
  SourceLine source;
  std::vector<SourceLine> callers;           ///< Innermost first.
  std::optional<SourceLine> library_line{};  ///< Set if no line of the user's leads here.
  bool is_guessed = false;                   ///< There is no line information, so this is the input itself.
};

/// `path` without dots, and relative to the working directory if it is inside.
std::string shown_path(const std::string& path);

/// The innermost line that the user wrote, or else a third party. For a library's own kernel it is line 0 of
/// `input`, and without line information the line in `input` if that is PTX.
Location locate(const LineTable& lines, const std::string& input, int source, int ptx_line);

}  // namespace wideload
