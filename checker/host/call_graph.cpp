#include "host/call_graph.h"

#include <algorithm>

#include "model/signature.h"
#include "support/demangle.h"
#include "support/text.h"

namespace wideload::host {
namespace {

template <class Visit>
void for_each_statement(const Function& function, Visit visit) {
  for (const Block& block : function.blocks) std::ranges::for_each(block.statements, visit);
}

std::string_view callee_of(const Statement& statement) {
  return statement.kind == Statement::Kind::call ? without_number(statement.operands[0].name) : "";
}

// `static` puts an L before the last name: _ZL4fill, _ZN2nsL4fillE.
bool is_static(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return false;
  symbol.remove_prefix(symbol.starts_with("_ZN") ? 3 : 2);
  while (!symbol.empty() && is_digit(symbol[0])) {
    const std::string_view digits(symbol.begin(), std::ranges::find_if_not(symbol, is_digit));
    const auto length = parse_integer<std::uint32_t>(digits).value_or(0);
    symbol.remove_prefix(std::min(digits.size() + length, symbol.size()));
  }
  return symbol.starts_with('L');
}

}  // namespace

std::vector<std::string_view> symbols_in(const Statement& statement) {
  std::vector<std::string_view> symbols;
  for (const Operand& operand : statement.operands) {
    if (operand.kind == Operand::Kind::variable) symbols.push_back(without_number(operand.name));
  }
  return symbols;
}

bool starts_a_launch(std::string_view symbol) {
  return symbol == "__cudaPushCallConfiguration" || symbol.starts_with("cudaLaunchKernel") ||
         symbol.starts_with("cudaLaunchCooperativeKernel");
}

// nvcc registers each kernel's function under its name in the PTX, and calls a stub of that name from it.
void CallGraph::find_kernels(const ptx::Module& device) {
  for (const auto& [symbol, function] : code.functions) {
    for_each_statement(function, [&](const Statement& statement) {
      if (callee_of(statement) != "__cudaRegisterFunction" || statement.operands.size() < 4) return;
      const std::string host(without_number(statement.operands[2].name));
      stubs_.insert({function.symbol, host});
      const ptx::Function* kernel = device.function_named(statement.operands[3].name);
      if (kernel != nullptr && (kernel->source < 0 || device.lines.leads_to_user(kernel->source)))
        kernels[host] = {std::string(kernel->name), kernel->parameters.size()};
    });
  }
}

CallGraph::CallGraph(const Code& unit, const ptx::Module& device) : code(unit) {
  std::ranges::transform(code.files, std::back_inserter(authors_), author_of);
  find_kernels(device);
  std::map<const Function*, std::vector<const Function*>> users;
  std::vector<const Function*> pending;
  for (const auto& entry : code.functions) {
    const Function& function = entry.second;
    if (is_stub(function.symbol)) continue;
    for_each_statement(function, [&](const Statement& statement) {
      const bool is_librarys = statement.file >= 0 && authors_[statement.file] == Author::template_library;
      if (starts_a_launch(callee_of(statement)) && !is_librarys) pending.push_back(&function);
      for (const std::string_view symbol : symbols_in(statement)) {
        const Function* used = code.function_named(symbol);
        if (kernels.contains(symbol)) pending.push_back(&function);
        if (used == nullptr) {
          foreign.emplace(symbol);
          continue;
        }
        // CUB's own launches go through the toolkit's templates too.
        if (!is_librarys || !contains(symbol, "cudaLaunch")) users[used].push_back(&function);
        if (used != &function) (symbol == callee_of(statement) ? called_ : address_taken_).insert(used);
      }
    });
  }
  while (!pending.empty()) {
    const Function* next = pending.back();
    pending.pop_back();
    if (leading_.insert(next).second) std::ranges::copy(users[next], std::back_inserter(pending));
  }
}

const Kernel* CallGraph::kernel_named(std::string_view symbol) const {
  const auto found = kernels.find(symbol);
  return found == kernels.end() ? nullptr : &found->second;
}

bool CallGraph::is_stub(std::string_view symbol) const {
  return stubs_.contains(symbol) || contains(symbol, "__device_stub_") ||
         contains(symbol, "__cudaLaunchKernel");
}

bool CallGraph::is_exported(std::string_view symbol) const {
  if (is_static(symbol) || symbol.starts_with("_ZZ") || contains(symbol, "_GLOBAL__N") ||
      contains(symbol, "."))
    return false;
  return !code.functions.contains("main") && !contains(without_parameters(demangle(symbol)), "<");
}

std::vector<const Function*> CallGraph::launchers() const {
  std::vector<const Function*> found;
  for (const auto& [symbol, function] : code.functions) {
    const bool is_unused = !called_.contains(&function) && !address_taken_.contains(&function);
    if (leading_.contains(&function) && (is_unused || is_exported(symbol))) found.push_back(&function);
  }
  return found;
}

std::vector<const Function*> CallGraph::callbacks() const {
  std::vector<const Function*> found;
  for (const auto& [symbol, function] : code.functions) {
    if (leading_.contains(&function) && address_taken_.contains(&function)) found.push_back(&function);
  }
  return found;
}

bool CallGraph::names_the_way(const Statement& statement) const {
  return std::ranges::any_of(symbols_in(statement), [&](std::string_view symbol) {
    return starts_a_launch(symbol) || kernels.contains(symbol) ||
           leading_.contains(code.function_named(symbol));
  });
}

const Flow& CallGraph::flow_of(const Function& function) {
  const auto matters = [&](const Block& block) {
    return leads_to_a_launch(function) &&
           std::ranges::any_of(block.statements, [&](const Statement& one) { return names_the_way(one); });
  };
  return flows_.try_emplace(&function, function, matters).first->second;
}

bool CallGraph::is_by_the_user(const Statement& statement) const {
  return statement.file >= 0 && authors_[statement.file] == Author::user;
}

SourceLine CallGraph::line_of(const Statement& statement) const {
  return statement.file < 0 ? SourceLine{}
                            : SourceLine{shown_path(code.files[statement.file]), statement.line};
}

}  // namespace wideload::host
