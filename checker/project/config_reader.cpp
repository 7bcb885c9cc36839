#include <toml++/toml.h>

#include <algorithm>

#include "input/toolchain.h"
#include "project/config.h"
#include "project/flags.h"
#include "rules/rules.h"
#include "support/error.h"
#include "support/files.h"
#include "support/location.h"
#include "support/text.h"

namespace wideload::project {
namespace {

constexpr std::int64_t config_version = 1;

// A table, and the keys that were asked of it. Any other is unknown.
class Table {
 public:
  explicit Table(const toml::table& table) : table_(table) {}

  template <class... Args>
  [[noreturn]] static void fail(const toml::node& at, fmt::format_string<Args...> format, Args&&... args) {
    throw Error("line {}: {}", at.source().begin.line, fmt::format(format, std::forward<Args>(args)...));
  }

  const toml::node* find(const std::string& key) {
    known_.push_back(key);
    return table_.get(key);
  }

  template <class Value>
  std::optional<Value> value(const std::string& key, std::string_view wanted) {
    const toml::node* node = find(key);
    if (node != nullptr && !node->is<Value>()) fail(*node, "'{}' must be {}", key, wanted);
    return node == nullptr ? std::nullopt : node->value<Value>();
  }

  template <class Value>
  std::optional<std::vector<Value>> list(const std::string& key, std::string_view wanted) {
    const toml::node* node = find(key);
    if (node == nullptr) return std::nullopt;
    const toml::array* items = node->as_array();
    if (items == nullptr || !(items->empty() || items->is_homogeneous<Value>()))
      fail(*node, "'{}' must be a list of {}", key, wanted);
    std::vector<Value> values;
    for (const toml::node& item : *items) values.push_back(*item.value<Value>());
    return values;
  }

  Words strings(const std::string& key) { return list<std::string>(key, "strings").value_or(Words{}); }

  std::optional<Words> rule_names(const std::string& key) {
    const auto names = list<std::string>(key, "rules");
    for (const std::string& name : names.value_or(Words{})) {
      if (!rules::is_rule(name))
        fail(*table_.get(key), "there is no rule '{}'; `wideload rule` lists them", name);
    }
    return names;
  }

  void refuse_other_keys() const {
    for (const auto& [key, node] : table_) {
      if (std::ranges::count(known_, key.str()) == 0)
        fail(node, "unknown key '{}'; the keys here are {}", key.str(), listed(known_));
    }
  }

 private:
  const toml::table& table_;
  Words known_;
};

KernelSettings read_kernel(const toml::table& settings) {
  Table table(settings);
  const auto name = table.value<std::string>("name", "a string");
  const Words facts = table.strings("assume");
  const auto extents = table.list<std::int64_t>("block", "integers, such as [32, 8]");
  table.refuse_other_keys();
  if (!name) Table::fail(settings, "a [[kernel]] needs a 'name'");
  Words block;
  for (const std::int64_t extent : extents.value_or(std::vector<std::int64_t>{}))
    block.push_back(std::to_string(extent));
  try {
    return {*name, analysis::parse_launch(join(block, ","), facts)};
  } catch (const Error& error) {
    Table::fail(settings, "for '{}', {}", *name, error.what());
  }
}

void read_settings(const toml::table& document, Config& config) {
  const std::filesystem::path directory = config.file.parent_path();
  Table table(document);
  if (const auto version = table.value<std::int64_t>("version", "an integer");
      version && version != config_version)
    throw Error("has version {}, and this wideload reads version {}", *version, config_version);
  config.flags = rooted_at(with_options_files(table.strings("flags"), directory), directory);
  config.archs = table.strings("arch");
  for (const std::string& arch : config.archs) {
    if (!input::is_arch(arch) && arch != every_arch)
      Table::fail(*document.get("arch"), "'{}' is not an architecture such as sm_90", arch);
  }
  config.selected_rules = table.rule_names("select");
  config.ignored_rules = table.rule_names("ignore").value_or(Words{});
  for (const std::string& pattern : table.strings("exclude")) {
    const std::filesystem::path normal = std::filesystem::path(pattern).lexically_normal();
    config.excluded.push_back(normal.has_filename() ? normal : normal.parent_path());
  }
  config.strict = table.value<bool>("strict", "true or false").value_or(false);
  if (const auto baseline = table.value<std::string>("baseline", "a path"))
    config.baseline = shown_path(directory / *baseline);
  const toml::node* kernels = table.find("kernel");
  table.refuse_other_keys();
  if (kernels == nullptr) return;
  if (!kernels->is_array_of_tables()) Table::fail(*kernels, "'kernel' must be written as [[kernel]] tables");
  for (const toml::node& kernel : *kernels->as_array())
    config.kernels.push_back(read_kernel(*kernel.as_table()));
}

}  // namespace

Config read_config(const std::filesystem::path& file) try {
  Config config;
  config.file = std::filesystem::absolute(file);
  read_settings(toml::parse(read_file(file)), config);
  return config;
} catch (const toml::parse_error& error) {
  throw Error("{}: line {}: {}", shown_path(file), error.source().begin.line, error.description());
} catch (const Error& error) {
  throw Error("{}: {}", shown_path(file), error.what());
}

}  // namespace wideload::project
