#include "rules/analyse.h"

#include <unordered_map>

#include "analysis/context.h"
#include "analysis/families.h"
#include "analysis/naming.h"
#include "analysis/shared_layout.h"
#include "input/signatures.h"
#include "rules/dropped_tail/judge.h"
#include "rules/index_overflow/judge.h"
#include "rules/launch/judge.h"
#include "rules/local_memory/spills.h"
#include "rules/misaligned/judge.h"
#include "rules/narrow_access/neighbours.h"
#include "rules/operand_type/operands.h"
#include "rules/out_of_bounds/judge.h"
#include "rules/pattern.h"
#include "rules/tail_overrun/judge.h"
#include "rules/undefined_operand/detect.h"
#include "support/demangle.h"
#include "support/text.h"

namespace wideload::analysis {
namespace {

void join_sass(const SassByLine& sass, AccessFacts& facts) {
  for (auto [at, end] = sass.equal_range(facts.site.ptx_line); at != end; ++at) {
    const sass::Access& made = *at->second;
    // A spill takes the line of whatever needed the register.
    const Space space = facts.known_space();
    const bool same_space = made.space == space || made.space == Space::generic ||
                            (space == Space::generic && made.space != Space::local) ||
                            (facts.is_in_wrong_space && made.space != Space::local);
    const bool is_copy = facts.kind == AccessKind::async_copy && made.kind == AccessKind::async_copy;
    if (!is_copy && (!same_space || made.direction != facts.direction)) continue;
    facts.sass_bytes = std::max(facts.sass_bytes, made.bytes);
    facts.is_local_in_sass |= made.space == Space::local;
    facts.sass_alignment = std::max(facts.sass_alignment, made.kind == AccessKind::matrix ? 16 : made.bytes);
    ++facts.sass_count;
  }
}

bool is_truncated(const Graph& graph, Value address) {
  return graph[address].width < 64 || graph[address].op == Op::zero_extend;
}

bool suits(const Origin& address, const ptx::MemoryOperand& operand) {
  const Space instruction = operand.space;
  if (address.space == Space::generic || operand.takes_any_space) return true;
  // The window of a kernel's parameters lies inside that of global memory.
  const bool is_global = address.space == Space::global ||
                         (address.space == Space::parameter && operand.direction == Direction::load);
  if (address.is_generic) return instruction == Space::generic || (instruction == Space::global && is_global);
  // Taking the address of a device function's parameter moves it to local memory.
  return instruction == address.space || (instruction == Space::local && address.space == Space::parameter);
}

AccessFacts describe_access(Context& context, const Access& access,
                            std::unordered_map<Value, std::string>& names) {
  const ptx::MemoryOperand& operand = access.operand;
  AccessFacts facts;
  facts.site = site_of(*access.instruction);
  facts.kind = operand.kind;
  facts.direction = operand.direction;
  facts.space = operand.space;
  facts.opcode = access.instruction->mnemonic->text;
  facts.bytes = operand.bytes;
  facts.alignment_needed = operand.alignment;
  facts.used_bytes = access.used_bytes;
  facts.loop_depth = access.loop < 0 ? 0 : context.graph.loops[access.loop].nesting;
  facts.is_next_row = access.is_next_row;
  facts.in_math_library = access.function->name.starts_with("__internal_");
  facts.in_template_library = context.program.module.lines.is_in_template_library(facts.site.source);
  if (access.call != nullptr && !context.program.module.lines.leads_to_user(facts.site.source))
    facts.site.source = access.call->source;
  if (access.address == no_value) return facts;

  const Node& address = context.graph[access.address];
  const Origin& origin = address.known.origin;
  facts.has_run_time_index = address.known.ingredients != 0;
  if (!origin.is_address()) return facts;
  if (origin.root != no_value) {
    const auto [name, added] = names.try_emplace(origin.root);
    if (added) name->second = describe(context.program, origin.root);
    facts.object = name->second;
  }
  facts.address_is_generic = origin.is_generic;
  facts.address_is_truncated = origin.is_generic && is_truncated(context.graph, access.address);
  facts.object_space = origin.space;
  facts.is_in_wrong_space = !suits(origin, operand) && WitnessSearch(context, access).may_run();
  return facts;
}

std::vector<OpenQuestion> open_questions(const Program& program, const KernelFacts& kernel) {
  std::vector<OpenQuestion> open;
  for (int index = 0; index < std::ssize(kernel.accesses); ++index) {
    const AccessFacts& access = kernel.accesses[index];
    if (access.is_next_row) continue;
    const auto leave_open = [&](Question question, Reason reason) {
      open.push_back({question, reason, access.site, index});
    };
    if (access.alignment.verdict == Alignment::Verdict::not_judged)
      leave_open(Question::alignment, access.alignment.reason);
    if (access.pattern_unknown) leave_open(Question::pattern, *access.pattern_unknown);
    if (access.bounds.verdict == Bounds::Verdict::not_judged)
      leave_open(Question::bounds, access.bounds.reason);
    if (kernel.is_debug) leave_open(Question::widths, Reason::debug_build);
    if (!kernel.has_sass) {
      leave_open(Question::pattern, Reason::not_assembled);
      leave_open(Question::widths, Reason::not_assembled);
    }
  }
  for (const UnfollowedCall& call : program.unfollowed_calls)
    open.push_back({Question::calls, call.reason, site_of(*call.instruction)});
  return open;
}

KernelFacts named(const input::Unit& unit, std::string_view symbol) {
  KernelFacts facts;
  facts.name = demangle(symbol);
  facts.symbol = symbol;
  facts.arch = unit.arch;
  facts.target = Target::named(unit.arch);
  facts.lines = &unit.ptx.lines;
  facts.input = unit.path;
  return facts;
}

// Proofs rest on a launch's block only where no other launch can exist.
void take_blocks(Host& host, const std::string& symbol, KernelSetting& setting) {
  setting.launched_blocks = host.shapes_of(symbol);
  const bool is_the_only_one =
      setting.launched_blocks.size() == 1 && !host.launches.exported.contains(symbol);
  if (!setting.block && is_the_only_one && setting.launched_blocks[0].volume() != 0)
    setting.block = setting.launched_blocks[0];
}

void analyse_kernel(const input::Unit& unit, const ptx::Function& kernel, const Launch& launch, Host* host,
                    input::Sources& sources, const std::function<void(const KernelFacts&)>& use) {
  KernelSetting setting{input::parameters_of(unit, kernel, sources),
                        kernel.required_block ? kernel.required_block : launch.block,
                        confirmed_shared_layout(unit, kernel)};
  if (host != nullptr) take_blocks(*host, std::string(kernel.name), setting);
  const Launch named_launch = with_field_names(launch, setting.parameters);
  Context context(translate(unit.ptx, kernel, std::move(setting)), named_launch);
  if (host != nullptr) take_constant_arguments(*host, context);

  KernelFacts facts = named(unit, kernel.name);
  facts.site = {kernel.source, kernel.line};
  facts.has_sass = !unit.sass.functions.empty();
  facts.parameters = context.program.setting.parameters;
  for (const Parameter& parameter : facts.parameters) facts.assumable.push_back(parameter.name);
  for (const Assumption& assumption : launch.assumptions) {
    if (field_named(facts.parameters, assumption.name) != nullptr) facts.assumable.push_back(assumption.name);
  }
  for (const auto& [value, assumption] : context.assumed) facts.assumable.push_back(assumption.name);

  SassByLine sass;
  for (const sass::Access* access : unit.sass.accesses_of(kernel.name))
    sass.emplace(access->ptx_line, access);
  const Families families(context);
  AlignmentJudge alignments(context);

  std::unordered_map<Value, std::string> names;
  facts.accesses.reserve(context.program.accesses.size());
  for (const Access& access : context.program.accesses) {
    context.warps.trim();
    AccessFacts& judged = facts.accesses.emplace_back(describe_access(context, access, names));
    join_sass(sass, judged);
    judged.alignment = alignments.judge(access);

    judge_pattern(context, families, static_cast<int>(facts.accesses.size()) - 1, judged);
  }
  alignments.settle(facts.accesses);
  mark_math_library(facts.accesses);
  judge_bounds(context, families, facts);
  judge_index_widths(context, facts);
  VectorBounds vector_bounds(context);
  facts.overrun_tails = find_overrun_tails(context, vector_bounds);
  facts.dropped_tails = find_dropped_tails(context, vector_bounds);
  facts.neighbours = find_neighbours(context, families, facts);
  facts.mixed_operands = find_mixed_operands(context);
  facts.undefined_operands = find_undefined_operands(unit.ptx, kernel);
  facts.spills = find_spills(context.program, sass);
  facts.is_debug = unit.ptx.is_debug;
  facts.open_questions = open_questions(context.program, facts);
  if (host != nullptr) judge_launches(*host, context, facts);
  facts.program = &context.program;
  use(facts);
}

// Without PTX, only local memory can be judged.
KernelFacts read_sass(const input::Unit& unit, std::string_view symbol) {
  KernelFacts facts = named(unit, symbol);
  facts.has_ptx = false;
  facts.open_questions.push_back({Question::everything, Reason::no_ptx, {}});
  Spills local;
  for (const sass::Access* access : unit.sass.accesses_of(symbol)) {
    if (access->space == Space::local) ++(access->direction == Direction::load ? local.loads : local.stores);
  }
  if (local.loads > 0) facts.spills = local;
  return facts;
}

}  // namespace

void analyse_each(const input::Unit& unit, const Launches& launches,
                  const std::function<void(const KernelFacts&)>& use) {
  input::Sources sources;
  std::optional<Host> host;
  if (unit.host) {
    host.emplace(*unit.host, [&](const std::string& symbol) {
      const ptx::Function& kernel = *unit.ptx.function_named(symbol);
      return translate(unit.ptx, kernel, {input::parameters_of(unit, kernel, sources), {}, {}});
    });
  }
  for (const ptx::Function& function : unit.ptx.functions) {
    if (function.is_kernel)
      analyse_kernel(unit, function, launches(function.name), host ? &*host : nullptr, sources, use);
  }
  if (!unit.ptx.functions.empty()) return;
  for (const auto& [symbol, function] : unit.sass.functions) {
    if (function.is_kernel) use(read_sass(unit, symbol));
  }
}

}  // namespace wideload::analysis
