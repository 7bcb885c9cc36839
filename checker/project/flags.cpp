#include "project/flags.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace wideload::project {
namespace {

namespace fs = std::filesystem;
using Names = std::initializer_list<std::string_view>;

constexpr int max_options_depth = 16;

// Walks a command line, where an option's value is the next word or follows an equals sign.
class Cursor {
 public:
  explicit Cursor(const Words& words) : words_(words) {}

  bool done() const { return next_ == words_.size(); }
  const std::string& peek() const { return words_[next_]; }
  const std::string& take() { return words_[next_++]; }

  bool accept(Names names) {
    if (std::ranges::count(names, peek()) == 0) return false;
    take();
    return true;
  }

  std::optional<std::string> value_of(Names names) {
    for (const std::string_view name : names) {
      if (peek() == name && next_ + 1 < words_.size()) {
        take();
        return take();
      }
      if (peek().starts_with(std::string(name) + "=")) return take().substr(name.size() + 1);
    }
    return std::nullopt;
  }

 private:
  const Words& words_;
  std::size_t next_ = 0;
};

void expand(const Words& flags, const fs::path& directory, int depth, Words& all) {
  if (depth > max_options_depth) throw Error("its options files include each other");
  for (Cursor cursor(flags); !cursor.done();) {
    const auto names = cursor.peek().starts_with('@') ? std::optional(cursor.take().substr(1))
                                                      : cursor.value_of({"--options-file", "-optf"});
    if (!names) {
      all.push_back(cursor.take());
      continue;
    }
    for (const std::string_view name : split(*names, ',')) {
      std::string text;
      try {
        text = read_file(directory / name);
      } catch (const Error& error) {
        throw Error("its options file {} {}", (directory / name).string(), error.what());
      }
      expand(split_words(without_bom(text)), directory, depth + 1, all);
    }
  }
}

bool starts_with_any(std::string_view word, Names prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
}

// GCC's and clang's options that write a file and take no word of their own for its name.
bool writes_by_itself(std::string_view word) {
  return starts_with_any(
      word, {"-M", "-save-temps", "--save-temps", "-fdump-", "-ftime-trace", "-fstack-usage", "-gsplit-dwarf",
             "--write-dependencies", "--write-user-dependencies"});
}

// The host compiler runs as nvcc's preprocessor, and would write dependency files and the like. `list` is
// split at commas and blanks, as nvcc splits it.
std::string without_outputs(std::string list) {
  std::ranges::replace(list, ' ', ',');
  Words kept;
  bool is_for_preprocessor = false, is_file = false;
  for (std::string_view word : split(list, ',')) {
    if (word.ends_with('\\')) word.remove_suffix(1);  // -Wp\,-MD keeps its comma from nvcc.
    is_for_preprocessor |= word == "-Wp";
    if (word.empty() || word == "-Wp" || std::exchange(is_file, false)) continue;
    is_file = word == "-MF" || word == "-MT" || word == "-MQ" ||
              (is_for_preprocessor && (word == "-MD" || word == "-MMD"));
    if (!writes_by_itself(word)) kept.emplace_back(word);
  }
  return join(kept, ",");
}

void keep_for_host(const std::string& list, Words& kept) {
  const bool writes = std::ranges::any_of(split(list, ','), [](std::string_view part) {
    return std::ranges::any_of(split(part, ' '), writes_by_itself);
  });
  if (const std::string rest = writes ? without_outputs(list) : list; !rest.empty())
    kept.insert(kept.end(), {"-Xcompiler", rest});
}

// Its words are the preprocessor's own, which every compiler also takes by themselves.
void keep_for_preprocessor(const std::string& option, Words& kept) {
  const std::string rest = without_outputs(option);
  for (const std::string_view word : split(rest, ',')) {
    if (!word.empty()) kept.emplace_back(word);
  }
}

bool skip_unwanted(Cursor& cursor) {
  // Outputs, dependency files and kept intermediates.
  return cursor.value_of({"-o", "--output-file", "-odir", "--output-directory", "-MF", "--dependency-output",
                          "-MT", "-MQ", "-MJ", "--dependency-target-name", "-keep-dir", "--keep-dir", "-time",
                          "--time", "-fdevice-time-trace", "--fdevice-time-trace",
                          "--serialize-diagnostics"}) ||
         cursor.accept({"--generate-dependencies-with-compile",
                        "--generate-nonsystem-dependencies-with-compile", "--generate-dependency-targets",
                        "-keep", "--keep", "-objtemp", "--objdir-as-tempdir"}) ||
         // The phase.
         cursor.accept({"-c", "--compile", "-dw", "--device-w", "-ptx", "--ptx", "-cubin", "--cubin",
                        "-fatbin", "--fatbin", "-lto", "--lto", "-ltoir", "--ltoir", "-gen-opt-lto",
                        "--gen-opt-lto", "-optix-ir", "--optix-ir"}) ||
         // What the checker sets itself, and warnings that its own flags could turn into errors.
         cursor.accept({"-lineinfo", "--generate-line-info", "-dlto", "--dlink-time-opt"}) ||
         cursor.value_of({"-Werror", "--Werror", "-t", "--threads"});
}

}  // namespace

Words split_words(std::string_view command) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    char c = command[at];
    if (quote == 0 && contains(" \t\r\n", {&c, 1})) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
      continue;
    }
    const bool escapes = c == '\\' && at + 1 < command.size() &&
                         (quote == 0 || (quote == '"' && contains("\"\\$`", command.substr(at + 1, 1))));
    if (escapes) c = command[++at];
    words.back() += c;
  }
  if (quote != 0) throw Error("its command has a quote that is not closed");
  return words;
}

Words with_options_files(const Words& flags, const fs::path& directory) {
  Words all;
  expand(flags, directory, 0, all);
  return all;
}

Words rooted_at(const Words& flags, const fs::path& directory) {
  Words rooted;
  const auto add = [&](const char* option, std::string_view paths) {
    for (const std::string_view path : split(paths, ','))
      rooted.insert(rooted.end(), {option, directory / path});
  };
  for (Cursor cursor(flags); !cursor.done();) {
    if (const auto path = cursor.value_of({"-I", "--include-path"})) {
      add("-I", *path);
    } else if (cursor.peek().starts_with("-I")) {
      add("-I", cursor.take().substr(2));
    } else if (const auto system = cursor.value_of({"-isystem", "--system-include"})) {
      add("-isystem", *system);
    } else if (const auto header = cursor.value_of({"-include", "--pre-include"})) {
      const bool is_here = fs::exists(directory / *header);  // Else it is on the include path.
      rooted.insert(rooted.end(), {"-include", is_here ? (directory / *header).string() : *header});
    } else {
      rooted.push_back(cursor.take());
    }
  }
  return rooted;
}

BuildFlags sort_flags(const Words& flags, const std::function<bool(const std::string&)>& is_source) {
  BuildFlags sorted;
  std::string last_arch, codes;
  const auto add = [&](const Targets& more) {
    sorted.targets.insert(sorted.targets.end(), more.begin(), more.end());
  };
  for (Cursor cursor(flags); !cursor.done();) {
    if (const auto pair = cursor.value_of({"-gencode", "--generate-code"})) {
      add(targets_of(*pair));
    } else if (const auto arch = cursor.value_of({"-arch", "--gpu-architecture"})) {
      last_arch = *arch;
    } else if (const auto code = cursor.value_of({"-code", "--gpu-code"})) {
      codes += "," + *code;
    } else if (const auto list = cursor.value_of({"--cuda-gpu-arch", "--offload-arch"})) {
      for (const std::string_view name : split(*list, ',')) add(targets_of(name, ""));
    } else if (const auto language = cursor.value_of({"-x", "--x", "--language"})) {
      sorted.says_cuda = language->starts_with("cu");
    } else if (cursor.peek().starts_with("-xc")) {
      sorted.says_cuda = cursor.take().starts_with("-xcu");
    } else if (cursor.accept({"-dc", "--device-c"})) {
      sorted.kept.emplace_back("-rdc=true");
    } else if (const auto host = cursor.value_of({"-Xcompiler", "--compiler-options"})) {
      keep_for_host(*host, sorted.kept);
    } else if (cursor.peek().starts_with("-Wp,")) {
      keep_for_preprocessor(cursor.take(), sorted.kept);
    } else if (cursor.accept({"-Werror"})) {
      // nvcc's takes a value, and clang's does not.
      if (!cursor.done() && !cursor.peek().starts_with('-') && !is_source(cursor.peek())) cursor.take();
    } else if (cursor.peek() == "-Xptxas" || cursor.peek() == "--ptxas-options") {
      // Its value may look like one of nvcc's own options.
      sorted.kept.push_back(cursor.take());
      if (!cursor.done()) sorted.kept.push_back(cursor.take());
    } else if (!skip_unwanted(cursor)) {
      if (const std::string& word = cursor.take(); !is_source(word) && !writes_by_itself(word))
        sorted.kept.push_back(word);
    }
  }
  add(targets_of(last_arch, codes));
  // -arch=native is for the compiler to answer.
  if (last_arch == "native" && sorted.targets.empty()) sorted.kept.emplace_back("-arch=native");
  return sorted;
}

}  // namespace wideload::project
