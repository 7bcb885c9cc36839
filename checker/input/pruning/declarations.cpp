#include "input/pruning/declarations.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

namespace wideload::input {
namespace {

bool is_among(std::string_view token, std::initializer_list<std::string_view> tokens) {
  return std::ranges::count(tokens, token) != 0;
}

// Its parentheses hold no parameters.
bool takes_an_operand(std::string_view token) {
  return is_among(token,
                  {"__attribute__", "__attribute", "alignas", "decltype", "__decltype", "typeof", "__typeof",
                   "__typeof__", "noexcept", "throw", "asm", "__asm", "__asm__", "explicit", "requires"});
}

// Reads one declaration. Its head ends at the parameters, the body or the value, and the name is last in it.
class DeclarationReader {
 public:
  DeclarationReader(const Tokens& tokens, std::size_t begin) : tokens_(tokens), at_(begin), found_{begin} {}

  Declaration read() {
    read_head();
    if (is_class_head()) {
      read_class();
    } else if (token() == "(") {
      read_function();
    } else {
      read_variable_or_alias();
    }
    found_.end = std::min(at_, tokens_.size());
    found_.is_qualified = !owner_.empty() && !says("using");
    if (found_.is_qualified) found_.classes.push_back(owner_);
    found_.is_needed |= is_an_instantiation() || (found_.names.empty() && !says("operator"));
    if (says("using") && says("namespace")) found_.names.clear();
    return found_;
  }

  bool is_an_instantiation() const { return says("template") && !is_a_template_ && !says("extern"); }

  // Once it is read: adds the methods of a class, and of the classes in it.
  void add_methods(std::vector<Declaration>& all) const {
    for (std::size_t at = class_body_ + 1; class_body_ != 0 && at < found_.end && token_at(at) != "}";) {
      if (is_among(token_at(at), {"public", "protected", "private", ":", ";"})) {
        ++at;
        continue;
      }
      DeclarationReader reader(tokens_, at);
      reader.is_generic_ = is_generic_;
      const Declaration member = reader.read();
      if (member.end >= found_.end) return;
      if (reader.is_a_function_) {
        Declaration& method = all.emplace_back(Declaration{
            .begin = member.begin, .end = member.end, .body = member.body, .body_start = member.body_start});
        // The others are called without their names.
        if (!member.names.empty() && member.names[0] != class_name_ && !reader.says("virtual") &&
            !reader.says("friend"))
          method.names = member.names;
      }
      reader.add_methods(all);
      at = member.end;
    }
  }

 private:
  // Code that is cut short ends in as many `;` as are asked for.
  std::string_view token_at(std::size_t at) const { return at < tokens_.size() ? tokens_[at] : ";"; }
  std::string_view token(std::size_t ahead = 0) const { return token_at(at_ + ahead); }
  bool says(std::string_view word) const { return std::ranges::count(words_, word) != 0; }
  bool has_attribute(std::string_view name) const { return std::ranges::count(attributes_, name) != 0; }
  void skip() { at_ = past_group(tokens_, at_); }

  // The types in a list of parameters or of template arguments. Those within other types do not count, nor
  // does a class that only gives a member: `enable_if<B>::type`.
  Tokens types_in(std::size_t opening, std::size_t end) const {
    Tokens types;
    for (std::size_t at = opening + 1; at + 1 < end;) {
      const std::string_view first = token_at(at);
      at = std::max(token_at(at + 1) == "<" ? past_arguments(tokens_, at + 1) : past_group(tokens_, at),
                    at + 1);
      if (is_name(first) && at < end && token_at(at) != "::") types.push_back(first);
    }
    return types;
  }

  void read_name() {
    const std::string_view name = token();
    const bool is_qualified = at_ > found_.begin && is_among(token_at(at_ - 1), {"::", "~"});
    owner_ = is_qualified ? scope_ : "";
    words_.push_back(name);
    arguments_.clear();
    ++at_;
    if (name == "operator") {
      at_ += token() == "(" ? 2 : 0;
      while (!is_among(token(), {"(", ";"})) ++at_;
    } else if (token() == "<") {
      const std::size_t opening = std::exchange(at_, past_arguments(tokens_, at_));
      is_a_template_ |= name == "template";
      is_generic_ |= name == "template" && at_ > opening + 2;
      arguments_ = types_in(opening, at_);
    }
    scope_ = token() == "::" ? name : "";
  }

  void read_head() {
    while (!is_among(token(), {";", "{", "}", "=", ":", ",", "("}) && (token() != "[" || token(1) == "[")) {
      if (takes_an_operand(token()) && token(1) == "(") {
        const std::size_t opening = ++at_;
        skip();
        if (token_at(opening - 1) == "__attribute__")
          for (std::size_t at = opening; at < at_; ++at) attributes_.push_back(token_at(at));
        if (token_at(opening + 1) == "auto") words_.emplace_back("auto");
        if (token_at(opening - 1) == "requires" && token() == "{") skip();
      } else if (token() == "requires" && token(1) == "{") {
        at_ = past_group(tokens_, at_ + 1);
      } else if (is_name(token()) && token() != "final") {
        read_name();
      } else {
        has_a_star_ |= token() == "*";
        skip();
      }
    }
  }

  void take_the_name() {
    if (words_.empty() || says("operator")) return;
    found_.names.push_back(words_.back());
    found_.classes = arguments_;
  }

  void skip_past_semicolon() {
    while (token() != ";") skip();
    ++at_;
  }

  bool is_class_head() const {
    const bool has_key = says("struct") || says("class") || says("union") || says("enum");
    return has_key && (token() == "{" || token() == ":");
  }

  void read_class() {
    class_name_ = words_.back();
    take_the_name();
    found_.is_a_class = !says("enum") || says("class");
    // `struct {` and `enum {` have no name of their own.
    std::erase_if(found_.names,
                  [](std::string_view name) { return is_among(name, {"struct", "class", "union", "enum"}); });
    while (!is_among(token(), {"{", ";"}))
      at_ = token() == "<" ? past_arguments(tokens_, at_) : past_group(tokens_, at_);
    if (token() == ";") return skip_past_semicolon();
    const std::size_t opening = at_;
    if (!says("enum")) class_body_ = opening;
    skip();
    for (std::size_t at = opening; !found_.is_a_class && at + 1 < at_; ++at) {
      if (is_among(token_at(at), {"{", ","}) && is_name(token_at(at + 1)))
        found_.names.push_back(token_at(at + 1));
    }
    for (; token() != ";"; skip()) {
      if (!is_name(token()) || takes_an_operand(token())) continue;
      found_.names.push_back(token());
      found_.is_needed |= !says("typedef");
      found_.is_a_class = false;
    }
    ++at_;
  }

  // Returns where the body starts, if there is one.
  std::optional<std::size_t> skip_past_the_body() {
    std::optional<std::size_t> initializers;
    while (!is_among(token(), {";", "="})) {
      const std::size_t start = at_;
      if (token() == ":" && !initializers) initializers = start;
      // The braces of `requires (T a) { a + a; }` are no body.
      if (token() == "requires" && (token(1) == "{" || token(1) == "(")) {
        ++at_;
        if (token() == "(" && token_at(start - 1) == "requires") skip();
      }
      skip();
      // Nor are those of `: size{0}, data{} {`.
      if (token_at(start) == "{" && !is_among(token(), {",", "{", "catch", "."}))
        return initializers.value_or(start);
    }
    skip_past_semicolon();
    return std::nullopt;
  }

  void read_function() {
    if (says("static_assert")) {
      found_.names = {"a name that nothing mentions"};
      return skip_past_semicolon();
    }
    // `void (*name)(int)`
    if (is_among(token(1), {"*", "&"}) && !says("operator")) {
      if (is_name(token(2)) && token(3) == ")") found_.names = {token(2)};
      found_.is_needed = !says("typedef") && !says("extern");
      skip_past_the_body();
      return;
    }
    take_the_name();
    is_a_function_ = !says("typedef") && !says("using") && token_at(past_group(tokens_, at_) - 1) == ")";
    const std::size_t opening = at_;
    skip();
    if (says("operator") && owner_.empty()) found_.classes = types_in(opening, at_);
    // `typedef int (name)(int)`, and `Logger logger("name");`
    found_.is_needed = token() == "(" || (!is_name(token_at(opening + 1)) &&
                                          !is_among(token_at(opening + 1), {")", "::", "[", "."}));
    const auto body = skip_past_the_body();
    if (!body) return;
    const bool is_essential = is_generic_ || has_attribute("always_inline") ||
                              has_attribute("__always_inline__") || says("constexpr") || says("consteval") ||
                              says("auto");
    using enum Declaration::Body;
    found_.body = has_attribute("global") ? kernel : is_essential ? essential : optional;
    found_.body_start = *body;
    const bool is_on_the_device =
        has_attribute("global") || (has_attribute("device") && !has_attribute("host"));
    const bool is_inline =
        says("inline") || says("__inline") || says("__inline__") || says("constexpr") || says("consteval");
    found_.is_needed |= !is_generic_ && !is_inline && !is_on_the_device;
  }

  void read_variable_or_alias() {
    take_the_name();
    // The name of a type is last in `struct tag;`, and no variable is made.
    const bool is_a_type =
        words_.size() >= 2 && is_among(words_[words_.size() - 2], {"struct", "class", "union"});
    const bool makes_nothing = is_a_type || is_a_template_ || says("typedef") || says("using") ||
                               says("extern") || says("constexpr") || says("namespace");
    const std::size_t value = at_;
    const bool is_private = says("static") || (says("const") && !has_a_star_);
    while (!is_among(token(), {";", "="})) {
      found_.is_needed |= token() == ",";
      skip();
    }
    skip_past_semicolon();
    found_.is_needed |= !makes_nothing && (!is_private || may_run_code(value));
  }

  // Whether a variable's value, from `start` on, has a call or a lambda in it.
  bool may_run_code(std::size_t start) const {
    int calls = 0;
    for (std::size_t at = start; at + 1 < std::min(at_, tokens_.size()); ++at) {
      const bool is_called = token_at(at + 1) == "(" &&
                             (token_at(at) == ">" || (is_name(token_at(at)) && token_at(at) != "sizeof"));
      calls += is_called || (token_at(at) == "]" && is_among(token_at(at + 1), {"(", "{"}));
      calls -= is_among(token_at(at), {"static_cast", "reinterpret_cast"});
    }
    return calls != 0;
  }

  const Tokens& tokens_;
  std::size_t at_;
  Declaration found_;
  Tokens words_, attributes_;
  Tokens arguments_;                // Of the last name.
  std::string_view owner_, scope_;  // What qualifies the last name, and what will qualify the next.
  std::string_view class_name_;
  std::size_t class_body_ = 0;
  bool has_a_star_ = false, is_a_function_ = false, is_a_template_ = false, is_generic_ = false;
};

// The namespaces and the blocks of `extern "C"` that are open.
class Scopes {
 public:
  explicit Scopes(const Tokens& tokens) : tokens_(tokens) {}

  // Returns the index after the head of one, after its `}`, or after a stray `;`. For anything else, `at`.
  std::size_t pass(std::size_t at) {
    if (tokens_[at] == "}" && !starts_.empty()) {
      names.resize(starts_.back());
      starts_.pop_back();
    }
    if (is_among(tokens_[at], {"}", ";"})) return at + 1;
    const std::size_t key = at + (tokens_[at] == "inline");
    if (key + 2 >= tokens_.size()) return at;
    const bool is_linkage = tokens_[key] == "extern" && tokens_[key + 1][0] == '"' && tokens_[key + 2] == "{";
    if (!is_linkage && tokens_[key] != "namespace") return at;
    Tokens entered;
    std::size_t end = key + 1;
    for (; end < tokens_.size() && !is_among(tokens_[end], {"{", ";"}); end = past_group(tokens_, end)) {
      if (key != at || tokens_[end - 1] == "inline") inline_.insert(tokens_[end]);
      if (is_name(tokens_[end]) && !inline_.contains(tokens_[end])) entered.push_back(tokens_[end]);
    }
    if (end == tokens_.size() || tokens_[end] != "{") return at;
    starts_.push_back(names.size());
    names.insert(names.end(), entered.begin(), entered.end());
    return end + 1;
  }

  Tokens names;

 private:
  const Tokens& tokens_;
  std::vector<std::size_t> starts_;  // In `names`.
  std::set<std::string_view> inline_{"inline", "__attribute__"};
};

}  // namespace

std::vector<Declaration> declarations_in(const Tokens& tokens) {
  std::vector<Declaration> declarations;
  std::set<std::string_view> instantiated;
  Scopes scopes(tokens);
  for (std::size_t at = 0; at < tokens.size();) {
    if (const std::size_t next = scopes.pass(at); next != at) {
      at = next;
      continue;
    }
    DeclarationReader reader(tokens, at);
    const std::size_t index = declarations.size();
    at = declarations.emplace_back(reader.read()).end;
    reader.add_methods(declarations);
    declarations[index].methods = declarations.size() - index - 1;
    declarations[index].namespaces = scopes.names;
    if (reader.is_an_instantiation())
      instantiated.insert(declarations[index].names.begin(), declarations[index].names.end());
  }
  // `template class Layer<float>;` makes every method, and other units may call them.
  for (auto type = declarations.begin(); type != declarations.end(); ++type) {
    if (type->names.empty() || !instantiated.contains(type->names[0])) continue;
    std::for_each_n(type + 1, type->methods, [](Declaration& method) { method.names.clear(); });
  }
  return declarations;
}

}  // namespace wideload::input
