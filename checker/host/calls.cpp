// What a call does: it launches, it is known from the CUDA runtime, it is inlined, or it is not read.
#include "host/reader.h"
#include "host/torch.h"
#include "model/signature.h"
#include "support/demangle.h"
#include "support/text.h"

namespace wideload::host {
namespace {

constexpr analysis::u64 first_function = analysis::u64{0x7f} << 56;
constexpr analysis::u64 max_vector = 128;
constexpr std::size_t max_depth = 48;
constexpr std::int64_t max_steps_of_a_helper = 3000;
constexpr Type pointer{Type::Kind::pointer, 64, false}, size{Type::Kind::integer, 64, false};

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool is_of_the_runtime(std::string_view symbol) {
  return symbol.size() > 4 && symbol.starts_with("cuda") && symbol[4] >= 'A' && symbol[4] <= 'Z';
}

// "ns::scale<4>(float*)" for "void ns::scale<4>(float*)".
std::string without_result(const std::string& signature) {
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at < signature.size() && !(depth == 0 && signature[at] == '('); ++at) {
    if (depth == 0 && std::string_view(signature).substr(at).starts_with("operator")) break;
    depth += (signature[at] == '<') - (signature[at] == '>');
    if (depth == 0 && signature[at] == ' ') start = at + 1;
  }
  return signature.substr(start);
}

class Performance {
 public:
  Performance(Reader& reader, const Call& call, State& state)
      : reader_(reader), values_(reader.values), memory_(reader.memory), call_(call), state_(state) {}

  std::optional<Value> run() {
    if (const Kernel* kernel = reader_.calls.kernel_named(call_.symbol)) return launch_as_configured(*kernel);
    if (reader_.calls.is_stub(call_.symbol)) {
      memory_.write(state_.contents, reader_.configuration, values_.zeros());
      return nothing();
    }
    const Function* function = reader_.calls.code.function_named(call_.symbol);
    if (function == nullptr) {
      if (const auto result = call_runtime()) return result;
    }
    if (function != nullptr && reader_.calls.leads_to_a_launch(*function)) return follow(*function);

    auto [known, added] = reader_.signatures.try_emplace(call_.symbol);
    if (added) known->second = without_result(demangle(call_.symbol));
    signature_ = known->second;
    if (contains(signature_, "::~")) return nothing();
    if (const auto result = divisor_in_common()) return result;
    if (const auto result = perform_on_tensors(reader_, call_, signature_, state_)) return result;
    const bool asks_the_card = signature_.starts_with("cudaOccupancy");
    if (function == nullptr || asks_the_card || is_of_a_container() || is_about_tensors(signature_))
      return leave_unread();
    return try_to_inline(*function);
  }

 private:
  Value nothing() { return values_.constant(0); }  // Also cudaSuccess.

  Value argument(std::size_t index) {
    return index < call_.arguments.size() ? call_.arguments[index] : values_.whole(Source::opaque, "...");
  }
  Place place_at(Value address) { return memory_.place_at(values_.number(address, pointer)); }
  Value pointee(Value address) { return memory_.read(state_.contents, place_at(address)); }

  // Launches.

  Value configuration(std::size_t grid, std::size_t block, std::size_t shared_bytes) {
    const Value with_grid = values_.with_part(values_.zeros(), "gridDim", argument(grid));
    return values_.with_part(values_.with_part(with_grid, "blockDim", argument(block)), "dynamicSmemBytes",
                             argument(shared_bytes));
  }

  SourceLine here() const {
    return reader_.line == nullptr ? SourceLine{} : reader_.calls.line_of(*reader_.line);
  }

  // `configuration` has the fields of a cudaLaunchConfig_t.
  void record(const Kernel& kernel, Value configuration, std::vector<Value> arguments, Value condition) {
    Path path = state_.path;
    if (!reader_.paths.extend(path, condition)) return;
    Launch launch{kernel.symbol, reader_.launcher, here(), reader_.paths.condition_of(path)};
    for (int axis = 0; axis < 3; ++axis) {
      const auto extent = [&](const char* of) {
        return values_.number(values_.part(values_.part(configuration, of), std::string(1, "xyz"[axis])),
                              {Type::Kind::integer, 32, false});
      };
      launch.grid[axis] = extent("gridDim");
      launch.block[axis] = extent("blockDim");
    }
    launch.shared_bytes = values_.number(values_.part(configuration, "dynamicSmemBytes"), size);
    launch.arguments = std::move(arguments);
    launch.iterations = reader_.iterations;
    launch.lent = reader_.lent;
    reader_.launches.followed.push_back(std::move(launch));
  }

  Value launch_as_configured(const Kernel& kernel) {
    std::vector<Value> arguments = call_.arguments;
    // A struct with a copy constructor is passed by its address.
    const Function* stub = reader_.calls.code.function_named(call_.symbol);
    for (std::size_t index = 0;
         stub != nullptr && index < std::min(arguments.size(), stub->parameters.size()); ++index) {
      if (stub->type_of(stub->parameters[index]).kind == Type::Kind::reference)
        arguments[index] = pointee(arguments[index]);
    }
    record(kernel, memory_.read(state_.contents, reader_.configuration), std::move(arguments),
           reader_.graph.truth(true));
    memory_.write(state_.contents, reader_.configuration, values_.zeros());
    return nothing();
  }

  void lose_a_launch() {
    reader_.launches.not_followed.emplace(here(), analysis::Reason::kernel_in_memory);
    for (const auto& [host, kernel] : reader_.calls.kernels)
      reader_.launches.launched_unseen.insert(kernel.symbol);
  }

  Value launch_by_address(Value function, Value configuration, Value list) {
    constexpr int pointer_bytes = 8;
    for (const auto& [condition, address] : values_.cases_of(values_.number(function, pointer))) {
      const std::string symbol = reader_.function_at(address);
      if (symbol.empty() && !reader_.graph[address].is(0)) lose_a_launch();
      const Kernel* kernel = reader_.calls.kernel_named(symbol);
      if (kernel == nullptr) continue;
      std::vector<Value> arguments(kernel->parameters);
      for (std::size_t index = 0; index < arguments.size(); ++index) {
        const Place item = memory_.place_at(values_.number(list, pointer),
                                            pointer_bytes * static_cast<std::int64_t>(index), pointer_bytes);
        arguments[index] = pointee(memory_.read(state_.contents, item));
      }
      record(*kernel, configuration, std::move(arguments), condition);
    }
    return nothing();
  }

  // The runtime. Its calls are taken to succeed.

  Value allocate(Value bytes) {
    memory_.write(state_.contents, place_at(argument(0)), values_.allocation(bytes));
    return nothing();
  }

  // A pitch is a multiple of the card's alignment for textures.
  Value pitch() {
    constexpr int least_pitch = 32;
    return reader_.graph.binary_with(Op::mul, values_.leaf({Source::setting}, "pitch / 32", size),
                                     least_pitch);
  }

  Value allocate_rows() {
    memory_.write(state_.contents, place_at(argument(1)), pitch());
    return allocate(no_value);
  }

  Value allocate_slices() {
    const Value made =
        values_.with_part(values_.whole(Source::setting, "..."), "ptr", values_.allocation(no_value));
    memory_.write(state_.contents, place_at(argument(0)), values_.with_part(made, "pitch", pitch()));
    return nothing();
  }

  std::optional<Value> call_runtime() {
    std::string_view name = call_.symbol;
    if (name.ends_with("_ptsz") || name.ends_with("_ptds")) name.remove_suffix(5);
    if (name == "__cudaPushCallConfiguration") {
      memory_.write(state_.contents, reader_.configuration, configuration(0, 1, 2));
      return nothing();
    }
    if (name == "cudaLaunchKernel" || name == "cudaLaunchCooperativeKernel")
      return launch_by_address(argument(0), configuration(1, 2, 4), argument(3));
    if (name == "cudaLaunchKernelExC")
      return launch_by_address(argument(1), pointee(argument(0)), argument(2));
    if (name == "cudaMallocPitch") return allocate_rows();
    if (name == "cudaMalloc3D") return allocate_slices();
    if (name == "cudaMalloc" || name == "cudaMallocManaged" || name == "cudaMallocAsync" ||
        name == "cudaMallocFromPoolAsync" || name == "cudaMallocHost" || name == "cudaHostAlloc")
      return allocate(values_.number(argument(1), size));
    if (name == "__builtin_expect") return argument(0);
    if (!is_of_the_runtime(name)) return std::nullopt;
    signature_ = name;
    const Value result = leave_unread();
    return call_.result.is_address() ? result : nothing();
  }

  // `std::gcd(8, n)` picks the widest vector that divides n, by a loop that is not followed.
  std::optional<Value> divisor_in_common() {
    if (!signature_.starts_with("std::gcd<") || call_.arguments.size() != 2) return std::nullopt;
    analysis::Graph& graph = reader_.graph;
    Value widest = values_.number(argument(0), {}), count = values_.number(argument(1), {});
    if (!graph[widest].is_constant()) std::swap(widest, count);
    if (!graph[widest].is_constant() || !std::has_single_bit(graph[widest].detail) ||
        graph[widest].detail > max_vector)
      return std::nullopt;
    const Value divisor = values_.greatest_power_dividing(count, graph[widest].detail);
    for (Value rest = divisor; graph[rest].op == Op::select; rest = graph[rest].c)
      reader_.launches.tests.emplace(graph[rest].a, here());
    return divisor;
  }

  // Inlining.

  bool is_too_deep(const Function& function) const {
    return reader_.stack.size() >= max_depth || std::ranges::count(reader_.stack, &function) != 0;
  }

  std::optional<Value> follow(const Function& function) {
    if (!is_too_deep(function)) return walk(reader_, function, call_.arguments, state_);
    reader_.unread.push_back(&function);
    return leave_unread();
  }

  std::optional<Value> try_to_inline(const Function& function) {
    if (is_too_deep(function) || reader_.too_long.contains(&function)) return leave_unread();
    const std::int64_t outer_limit = reader_.last_step, own_limit = reader_.steps + max_steps_of_a_helper;
    const std::size_t depth = reader_.stack.size(), loops = reader_.iterations.size();
    reader_.last_step = std::min(outer_limit, own_limit);
    try {
      State inside = state_;
      const auto result = walk(reader_, function, call_.arguments, inside);
      reader_.last_step = outer_limit;
      state_ = std::move(inside);
      return result;
    } catch (const GivenUp&) {
      reader_.last_step = outer_limit;
      if (reader_.steps > outer_limit) throw;
      reader_.stack.resize(depth);
      reader_.iterations.resize(loops);
      reader_.too_long.insert(&function);
      return leave_unread();
    }
  }

  // Calls that are not read.

  // Their code is long and tells nothing. An element of a vector is still reached through its pointer.
  bool is_of_a_container() const {
    if (signature_.starts_with("std::vector<")) return !contains(signature_, ">::operator[](");
    return starts_with_any(signature_,
                           {"std::__cxx11::", "std::basic_", "std::map<", "std::unordered_", "std::set<"});
  }

  Source source_of_results() const {
    const bool reads_a_number = starts_with_any(
        signature_, {"atoi", "atol", "strtol", "strtoul", "__isoc23_strto", "std::__cxx11::sto"});
    if (reads_a_number) return Source::input;
    const bool is_of_a_library =
        is_of_the_runtime(signature_) || is_about_tensors(signature_) ||
        starts_with_any(signature_, {"std::", "c10::", "operator new", "operator delete", "__builtin_",
                                     "__cxa_", "cublas", "cudnn", "curand", "cufft", "cusparse", "nccl"}) ||
        std::ranges::count(c_functions, signature_) != 0;
    const bool runs_the_users_code = contains(signature_, "{lambda");
    return (is_of_a_library && !runs_the_users_code) || (call_.arguments.empty() && !call_.symbol.empty())
               ? Source::setting
               : Source::opaque;
  }

  // Whether the function may write through each argument.
  std::vector<bool> written_arguments() const {
    std::vector<bool> written(call_.arguments.size(), true);
    const std::vector<std::string> types = analysis::parameter_types(call_.symbol);
    const bool has_this = types.size() + 1 == written.size();
    if (has_this) written[0] = !call_.symbol.starts_with("_ZNK");
    for (std::size_t index = 0; index < types.size() && types.size() + has_this == written.size(); ++index)
      written[index + has_this] = !types[index].ends_with("const&") && !types[index].ends_with("const*");
    if (signature_.starts_with("cudaMemcpy") && written.size() > 1) written[1] = false;
    return written;
  }

  void hand_off() {
    std::vector<Value> pointers;
    for (const Value passed : call_.arguments) {
      const Value root = reader_.graph[passed].known.origin.root;
      if (root != no_value && values_.about(root).source != Source::opaque) pointers.push_back(root);
    }
    if (!pointers.empty())
      reader_.launches.handoffs.push_back(
          {reader_.launcher, reader_.paths.condition_of(state_.path), std::move(pointers)});
  }

  // It is taken to give the same result for the same arguments, and to write only through them.
  Value leave_unread() {
    if (call_.may_be_a_kernel && memory_.read(state_.contents, reader_.configuration) != values_.zeros()) {
      if (call_.symbol.empty()) lose_a_launch();
      reader_.launches.not_followed.emplace(here(), analysis::Reason::opaque_call);
      memory_.write(state_.contents, reader_.configuration, values_.zeros());
    }
    const Source source = source_of_results();
    const std::string name = (call_.symbol.empty() ? "..." : analysis::short_name(call_.symbol)) + "()";
    const std::vector<bool> written = written_arguments();
    std::vector<Value> inputs;
    for (std::size_t index = 0; index < written.size(); ++index) {
      const Value passed = call_.arguments[index];
      const bool is_address = reader_.graph[passed].known.origin.is_address();
      inputs.push_back(is_address ? pointee(passed) : passed);
      if (starts_with_any(signature_, {"cudaFunc", "cudaOccupancy"}) && !is_address) continue;
      reader_.let_go(inputs.back());
      if (written[index] && is_address && source == Source::opaque)
        reader_.lent.insert(reader_.graph[passed].known.origin.root);
      if (written[index])
        memory_.forget_reachable(state_.contents, passed, source == Source::opaque ? source : Source::setting,
                                 name);
    }
    if (signature_.starts_with("std::vector<") && contains(signature_, ">::size() const") && !inputs.empty())
      return values_.part(inputs[0], "size()");
    if (source == Source::opaque ||
        starts_with_any(signature_, {"cudaMemcpy", "cudaMemset", "cublas", "cudnn"}))
      hand_off();
    if (source == Source::opaque) forget_globals(name);
    const auto [result, added] = reader_.results.try_emplace({call_.symbol, inputs});
    if (added || call_.symbol.empty() || inputs.empty()) result->second = values_.whole(source, name);
    return result->second;
  }

  // An address that cudaMalloc gave mostly stays for good.
  void forget_globals(const std::string& name) {
    for (const auto& [symbol, place] : reader_.globals) {
      const auto written = state_.contents.find(place.object);
      if (written != state_.contents.end() && !reader_.graph[written->second].known.origin.is_address())
        memory_.write(state_.contents, place, values_.whole(Source::opaque, name));
    }
  }

  static constexpr std::array<std::string_view, 26> c_functions{
      "malloc", "calloc", "free",   "memcpy",  "memset", "memcmp", "strcmp", "strncmp",     "strcasecmp",
      "strlen", "getenv", "printf", "fprintf", "puts",   "fflush", "fopen",  "fclose",      "fread",
      "fwrite", "fgets",  "srand",  "ceil",    "floor",  "sqrt",   "atof",   "gettimeofday"};

  Reader& reader_;
  Values& values_;
  Memory& memory_;
  const Call& call_;
  State& state_;
  std::string_view signature_;
};

}  // namespace

Value Reader::address_of(std::string_view function) {
  const auto [known, added] = addresses.try_emplace(std::string(function), functions.size());
  if (added) functions.emplace_back(function);
  return graph.constant(first_function + known->second, 64);
}

std::string Reader::function_at(Value address) const {
  const analysis::u64 index = graph[address].detail - first_function;
  return graph[address].is_constant() && index < functions.size() ? functions[index] : "";
}

void Reader::let_go(Value value) {
  for (const Value number : values.stored_in(value)) {
    const std::string symbol = function_at(number);
    const Function* function = calls.code.function_named(symbol);
    if (const Kernel* kernel = calls.kernel_named(symbol)) launches.launched_unseen.insert(kernel->symbol);
    if (function != nullptr && calls.leads_to_a_launch(*function)) unread.push_back(function);
  }
}

std::optional<Value> perform(Reader& reader, const Call& call, State& state) {
  return Performance(reader, call, state).run();
}

}  // namespace wideload::host
