#include "input/pruning/prune.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "input/pruning/declarations.h"
#include "input/pruning/markers.h"
#include "support/text.h"

namespace wideload::input {
namespace {

// The language or nvcc's front end uses these where the source does not spell them.
constexpr std::string_view implied_names = R"(
  initializer_list type_info tuple_size tuple_element get begin end nothrow_t align_val_t nullptr_t
  strong_ordering weak_ordering partial_ordering coroutine_traits coroutine_handle source_location
  size_t dim3 uint3 cudaError_t cudaStream_t cudaKernel_t CUstream_st cudaLaunchKernel
  threadIdx blockIdx blockDim gridDim warpSize exit atexit malloc free memcpy memset std
  __nv_lambda_preheader_injection)";

// Macros in nvcc's own additions call these.
bool is_nvccs(std::string_view name) { return name.starts_with("__cuda") || name.starts_with("__nv_init"); }

bool is_pytorchs(std::string_view file) {
  constexpr std::array<std::string_view, 5> folders{"/ATen/", "/c10/", "/torch/csrc/", "/torch/headeronly/",
                                                    "/pybind11/"};
  return contains(file, "/include/") &&
         std::ranges::any_of(folders, [&](std::string_view folder) { return contains(file, folder); });
}

// PyTorch's functions call on nearly all the rest of it, and hold no test of a launcher's. So only those
// that the user's code names keep their bodies.
class UnreadBodies {
 public:
  UnreadBodies(std::string_view source, const Tokens& tokens) : is_pytorchs_(tokens.size()) {
    const std::vector<Marker> markers = markers_in(source);
    auto token = tokens.begin();
    for (auto marker = markers.begin(); marker != markers.end(); ++marker) {
      const char* end = marker + 1 == markers.end() ? source.data() + source.size() : marker[1].line.data();
      const bool is_in_pytorch = is_pytorchs(marker->file);
      for (; token != tokens.end() && token->data() < end; ++token) {
        is_pytorchs_[token - tokens.begin()] = is_in_pytorch;
        if (!is_in_pytorch && !marker->is_of_the_system) users_names_.insert(*token);
      }
    }
  }

  bool has(const Declaration& function) const {
    const auto is_the_users = [&](std::string_view name) { return users_names_.contains(name); };
    return function.body == Declaration::Body::optional && is_pytorchs_[function.begin] &&
           std::ranges::none_of(function.names, is_the_users);
  }

 private:
  std::vector<bool> is_pytorchs_;  // By token.
  std::unordered_set<std::string_view> users_names_;
};

class Reach {
 public:
  Reach(const Tokens& tokens, const std::vector<Declaration>& declarations, const UnreadBodies& unread)
      : tokens_(tokens),
        unread_(unread),
        declarations_(declarations),
        is_kept_(declarations.size()),
        is_open_(declarations.size()) {
    for (std::size_t index = 0; index < declarations.size(); ++index) {
      const Declaration& declaration = declarations[index];
      if (declaration.is_a_class) classes_.insert(declaration.names.begin(), declaration.names.end());
      for (const Tokens* names : {&declaration.names, &declaration.classes, &declaration.namespaces}) {
        for (const std::string_view name : *names) unnamed_[name].push_back(index);
      }
    }
    for (std::size_t index = 0; index < declarations.size(); index += 1 + declarations[index].methods)
      open(index);
  }

  void mention(std::string_view name) {
    if (const auto waiting = unnamed_.extract(name))
      pending_.insert(pending_.end(), waiting.mapped().begin(), waiting.mapped().end());
  }

  // By declaration.
  std::vector<bool> kept() {
    while (!pending_.empty()) {
      const std::size_t index = pending_.back();
      pending_.pop_back();
      if (is_open_[index] && !is_kept_[index] && is_reached(declarations_[index])) keep(index);
    }
    return is_kept_;
  }

 private:
  void open(std::size_t index) {
    is_open_[index] = true;
    pending_.push_back(index);
  }

  bool is_reached(const Declaration& declaration) const {
    const auto is_named = [&](std::string_view name) { return !unnamed_.contains(name) || is_nvccs(name); };
    const auto is_absent = [&](std::string_view name) { return classes_.contains(name) && !is_named(name); };
    if (declaration.is_qualified && unread_.has(declaration)) return false;
    if (declaration.is_needed) return true;
    return (declaration.names.empty() || std::ranges::any_of(declaration.names, is_named)) &&
           std::ranges::none_of(declaration.classes, is_absent) &&
           std::ranges::all_of(declaration.namespaces, is_named);
  }

  void mention_all(std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) {
      if (is_name(tokens_[at])) mention(tokens_[at]);
    }
  }

  void keep(std::size_t index) {
    const Declaration& declaration = declarations_[index];
    is_kept_[index] = true;
    for (const std::string_view name : declaration.namespaces) mention(name);
    std::size_t start = declaration.begin;
    for (std::size_t method = index + 1; method <= index + declaration.methods; ++method) {
      mention_all(std::exchange(start, declarations_[method].end), declarations_[method].begin);
      open(method);
    }
    const bool loses_its_body = declaration.body == Declaration::Body::kernel || unread_.has(declaration);
    mention_all(start, loses_its_body ? declaration.body_start : declaration.end);
  }

  const Tokens& tokens_;
  const UnreadBodies& unread_;
  const std::vector<Declaration>& declarations_;
  std::unordered_set<std::string_view> classes_;
  // For each name that nothing has mentioned yet, the declarations that wait for it.
  std::unordered_map<std::string_view, std::vector<std::size_t>> unnamed_;
  std::vector<std::size_t> pending_;
  std::vector<bool> is_kept_;
  std::vector<bool> is_open_;  // All but the methods of classes that are not kept.
};

// Any other pragma belongs to the statement or the declaration after it.
bool sets_a_state(std::string_view pragma) {
  constexpr std::array<std::string_view, 6> words{"diag",     " pack",      "visibility",
                                                  "_options", "GCC target", "GCC optimize"};
  return std::ranges::any_of(words, [&](std::string_view word) { return contains(pragma, word); });
}

// Of what lies before a token that is dropped: the line breaks, the markers, and the pragmas that set a
// state.
void keep_the_layout(std::string_view between, std::string& rest) {
  while (!between.empty()) {
    const std::size_t end = std::min(between.find('\n'), between.size());
    const std::string_view line = trim(between.substr(0, end));
    if (!line.starts_with("#pragma") || sets_a_state(line)) rest += line;
    if (end < between.size()) rest += '\n';
    between.remove_prefix(std::min(end + 1, between.size()));
  }
}

}  // namespace

std::string pruned(std::string_view source, std::string_view later) {
  const Tokens tokens = tokens_of(source);
  const std::vector<Declaration> declarations = declarations_in(tokens);
  const UnreadBodies unread(source, tokens);
  Reach reach(tokens, declarations, unread);
  for (const std::string_view text : {implied_names, later}) {
    for (const std::string_view token : tokens_of(text)) reach.mention(token);
  }
  const std::vector<bool> is_kept = reach.kept();

  std::string rest;
  std::size_t copied = 0;
  const auto drop = [&](std::size_t begin, std::size_t end) {
    const auto offset_of = [&](std::size_t at) -> std::size_t { return tokens[at].data() - source.data(); };
    const std::size_t start = begin == 0 ? 0 : offset_of(begin - 1) + tokens[begin - 1].size();
    rest += source.substr(copied, start - copied);
    copied = start;
    for (std::size_t at = begin; at < end; ++at) {
      keep_the_layout(source.substr(copied, offset_of(at) - copied), rest);
      rest.append(std::ranges::count(tokens[at], '\n'), '\n');
      copied = offset_of(at) + tokens[at].size();
    }
  };
  for (std::size_t index = 0; index < declarations.size(); ++index) {
    const Declaration& declaration = declarations[index];
    if (!is_kept[index]) {
      drop(declaration.begin, declaration.end);
      index += declaration.methods;
    } else if (declaration.body == Declaration::Body::kernel) {
      drop(declaration.body_start + 1, declaration.end - 1);
    } else if (unread.has(declaration)) {
      drop(declaration.body_start, declaration.end);
      rest += ';';
    }
  }
  return rest += source.substr(copied);
}

}  // namespace wideload::input
