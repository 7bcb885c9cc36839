#include "host/launches.h"

#include "host/reader.h"
#include "support/text.h"

namespace wideload::host {
namespace {

constexpr std::int64_t max_steps_of_a_launcher = 300'000, max_steps_of_a_unit = 3'000'000;

// What a block that was not walked launches, or calls on the way to a launch, is unaccounted for.
void give_up(Reader& reader, const Block& block, analysis::Reason reason) {
  for (const Statement& statement : block.statements) {
    for (const std::string_view symbol : symbols_in(statement)) {
      if (starts_a_launch(symbol))
        reader.launches.not_followed.emplace(reader.calls.line_of(statement), reason);
      const Function* function = reader.calls.code.function_named(symbol);
      if (function != nullptr) reader.let_go(reader.address_of(function->symbol));
    }
  }
}

// `source` is that of the function's parameters.
void start_from(Reader& reader, const Function& function, Source source) {
  const Launches::Mark start = reader.launches.mark();
  reader.launcher = function.symbol;
  reader.line = nullptr;
  reader.stack.clear();
  reader.iterations.clear();
  reader.lent.clear();
  reader.memory.written.clear();
  reader.last_step = std::min(reader.steps + max_steps_of_a_launcher, max_steps_of_a_unit);
  std::vector<Value> arguments;
  arguments.reserve(function.parameters.size());
  for (const std::string& name : function.parameters) {
    const Value whole = reader.values.whole(source, std::string(without_number(name)));
    const Type type = function.type_of(name);
    const bool is_number = type.kind != Type::Kind::unknown && type.kind != Type::Kind::other;
    arguments.push_back(is_number ? reader.values.number(whole, type) : whole);
  }
  try {
    State state;
    if (const auto result = walk(reader, function, arguments, state)) reader.let_go(*result);
  } catch (const GivenUp& given_up) {
    reader.launches.go_back_to(start);
    for (const Block& block : function.blocks) give_up(reader, block, given_up.reason);
  }
}

void give_up_handlers(Reader& reader) {
  for (const auto& [symbol, function] : reader.calls.code.functions) {
    if (!reader.calls.leads_to_a_launch(function)) continue;
    const Flow& flow = reader.calls.flow_of(function);
    for (std::size_t block = 0; block < function.blocks.size(); ++block) {
      if (!flow.is_reachable[block])
        give_up(reader, function.blocks[block], analysis::Reason::exception_handler);
    }
  }
}

}  // namespace

std::unique_ptr<Launches> read_launches(std::string_view dump, const ptx::Module& device) {
  const Code code = parse_gimple(dump);
  auto launches = std::make_unique<Launches>();
  Reader reader(code, device, *launches);
  std::set<const Function*> started;
  for (const Function* launcher : reader.calls.launchers()) {
    started.insert(launcher);
    start_from(reader, *launcher, Source::input);
  }
  give_up_handlers(reader);
  for (const Function* callback : reader.calls.callbacks()) {
    if (!reader.walked.contains(callback)) reader.unread.push_back(callback);
  }
  // Their callers were not followed, and may have tested anything.
  while (!reader.unread.empty()) {
    const Function* next = reader.unread.back();
    reader.unread.pop_back();
    if (started.insert(next).second) start_from(reader, *next, Source::opaque);
  }

  const bool device_launches = std::ranges::any_of(device.names, [](std::string_view name) {
    return name.starts_with("cudaLaunchDevice") || name.starts_with("__cudaCDP");
  });
  for (const auto& [symbol, kernel] : reader.calls.kernels) {
    if (device_launches) launches->launched_unseen.insert(kernel.symbol);
    if (reader.calls.is_named(symbol) && !reader.addresses.contains(symbol) && launches->not_followed.empty())
      launches->dead.insert(kernel.symbol);
    if (reader.calls.is_exported(symbol)) launches->exported.insert(kernel.symbol);
  }
  for (const Launch& launch : launches->followed) launches->dead.erase(launch.kernel);
  launches->foreign = std::move(reader.calls.foreign);
  return launches;
}

}  // namespace wideload::host
