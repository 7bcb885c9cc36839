#include "takeover.h"

#include "gains.h"
#include "replacement.h"

namespace wideload::python::torch {
namespace {

std::atomic<takeover> scope{takeover::none};
void* library = nullptr;  // Deleting it gives the operators back.

bool takes_all() { return scope.load(std::memory_order_relaxed) == takeover::wherever_possible; }

template <class Call>
bool takes(const std::optional<Call>& call) {
  return call && (takes_all() || gains(*call));
}

// PyTorch's kernels turn any byte but 0 into 1, so they do not copy these bit for bit.
bool is_bool(const array& x) { return x.type.name == "bool"; }

// PyTorch lays some results out as their inputs are. For such an input that is row-major.
bool has_falling_strides(const array& x) {
  for (int d = 1; d < x.rank; ++d) {
    if (x.strides[d] == 0 || x.strides[d - 1] < x.strides[d] * x.extents[d]) return false;
  }
  return true;
}

bool may_be_channels_last(const array& x) {
  return (x.rank == 4 || x.rank == 5) && x.strides[1] <= x.strides[x.rank - 1];
}

std::optional<double> real_number(const scalar& x) {
  if (x.is == scalar::kind::integer) return static_cast<double>(x.integer);
  return x.is == scalar::kind::real ? std::optional(x.real) : std::nullopt;
}

tensor* copy_(tensor& dst, const tensor& src, bool /*non_blocking*/) {
  if (!takes_all() && !copy_may_gain(dst)) return nullptr;
  const auto call = copy_call::of(dst, src);
  return takes(call) && !is_bool(call->dst) && call->dst.data != call->src.data && call->run() ? &dst
                                                                                               : nullptr;
}

owned_tensor cat(const tensor_list& list, std::int64_t axis) {
  if (list.is != tensor_list::form::array || !(takes_all() || cat_may_gain(list.first, list.size)))
    return nullptr;
  const auto call = cat_call::of(list.first, list.size, axis);
  if (!takes(call) || is_bool(call->pieces.front())) return nullptr;
  return std::all_of(call->pieces.begin(), call->pieces.end(), may_be_channels_last) ? nullptr : call->run();
}

owned_tensor index_select(const tensor& x, std::int64_t axis, const tensor& indices) {
  const auto call = take_call::of(x, indices, axis);
  if (!takes(call) || is_bool(call->x) || call->indices.rank != 1) return nullptr;
  return call->run(negative_indices::refused);
}

// x[:, :, indices]: a list of Nones, and one tensor at its end.
owned_tensor subscript(const tensor& x, const boxed_list& list) {
  const std::vector<boxed_value>& values = list.shared->values;
  const auto is_none = [](const boxed_value& each) { return !is_defined(each.held); };
  if (values.empty() || is_none(values.back()) || !std::all_of(values.begin(), values.end() - 1, is_none))
    return nullptr;
  const auto call = take_call::of(x, values.back().held, static_cast<std::int64_t>(values.size()) - 1);
  if (!takes(call) || is_bool(call->x) || !has_falling_strides(call->x) ||
      !has_falling_strides(call->indices))
    return nullptr;
  return call->run(negative_indices::from_end);
}

// addend * beta + product * alpha
struct sum {
  const tensor& addend;
  const scalar& beta;
  const scalar& alpha;
};

// Nothing if it is not taken, and null if it was written to `out`.
std::optional<owned_tensor> run_product(int rank, const tensor& a, const tensor& b, const sum* with,
                                        const tensor* out) {
  if (!takes_all() && !product_may_gain(a, b, out)) return {};
  auto call = product_call::of(a, b);
  if (!call || call->a.rank != rank || (out != nullptr && !call->write_to(*out))) return {};
  if (with != nullptr) {
    const auto beta = real_number(with->beta), alpha = real_number(with->alpha);
    if (!beta || !alpha || !call->add(with->addend, *beta, *alpha)) return {};
  }
  if (!takes(call)) return {};
  return call->run();
}

template <int Rank>
owned_tensor multiply(const tensor& a, const tensor& b) {
  return run_product(Rank, a, b, nullptr, nullptr).value_or(nullptr);
}

template <int Rank>
tensor* multiply_into(const tensor& a, const tensor& b, tensor& out) {
  return run_product(Rank, a, b, nullptr, &out) ? &out : nullptr;
}

owned_tensor addmm(const tensor& addend, const tensor& a, const tensor& b, const scalar& beta,
                   const scalar& alpha) {
  const sum with{addend, beta, alpha};
  return run_product(2, a, b, &with, nullptr).value_or(nullptr);
}

tensor* addmm_into(const tensor& addend, const tensor& a, const tensor& b, const scalar& beta,
                   const scalar& alpha, tensor& out) {
  const sum with{addend, beta, alpha};
  return run_product(2, a, b, &with, &out) ? &out : nullptr;
}

// Compiled graphs call the forms with `out`.
replaced_operator operators[] = {
    {"copy_", "", replacement<copy_>::install},
    {"cat", "", replacement<cat>::install},
    {"index_select", "", replacement<index_select>::install},
    {"index", "Tensor", replacement<subscript>::install},
    {"mm", "", replacement<multiply<2>>::install},
    {"mm", "out", replacement<multiply_into<2>>::install},
    {"addmm", "", replacement<addmm>::install},
    {"addmm", "out", replacement<addmm_into>::install},
    {"bmm", "", replacement<multiply<3>>::install},
    {"bmm", "out", replacement<multiply_into<3>>::install},
};

}  // namespace

void set_takeover(takeover wanted) {
  scope = wanted;
  if (wanted == takeover::none && library != nullptr) {
    stable().delete_library_object(std::exchange(library, nullptr));
  } else if (wanted != takeover::none && library == nullptr) {
    if (stable().library_init_impl("aten", dispatch_key, "wideload", 0, &library) != 0)
      throw std::runtime_error("PyTorch refused to register kernels");
    for (replaced_operator& each : operators) each.install(each, library);
  }
}

takeover current_takeover() { return scope; }

std::vector<call_count> call_counts(bool reset) {
  const auto read = [&](std::atomic<std::uint64_t>& count) {
    return reset ? count.exchange(0) : count.load();
  };
  std::vector<call_count> counts;
  for (replaced_operator& each : operators)
    counts.emplace_back(each.name, read(each.taken), read(each.passed_on));
  return counts;
}

}  // namespace wideload::python::torch
