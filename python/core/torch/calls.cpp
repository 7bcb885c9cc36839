#include "calls.h"

#include <cmath>

#include "device.h"

namespace wideload::python::torch {
namespace {

using wl::dynamic_view;

array array_of(const owned_tensor& made) { return array::of(*made).value(); }

std::optional<int> from_start(std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) return {};
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

// PyTorch can be asked for rows that do not depend on the batch, which a split of k would undo.
bool forbids_split_sums(element_type type) {
  const private_abi& abi = unstable();
  const auto setting = type.name == "float16" ? abi.half_reduction : abi.bfloat_reduction;
  return type.bytes == 2 && setting(abi.context()) == private_abi::no_split_sums;
}

bool fits_float(double x) { return std::isfinite(static_cast<float>(x)); }

}  // namespace

std::optional<copy_call> copy_call::of(const tensor& dst, const tensor& src) {
  const auto to = array::of(dst), from = to ? array::of(src) : std::nullopt;
  if (!from || to->device != from->device) return {};
  return copy_call{*to, *from};
}

bool copy_call::run() const {
  const auto from = src.view_like(dst.own_shape());
  if (!from) return false;
  const queue on = current_queue(dst.device);
  if (dst.type != src.type) return convert(dst.view_to_write(), dst.type.name, *from, src.type.name, on);
  copy(dst.view_to_write(), *from, on);
  return true;
}

owned_tensor packed_copy(const array& x) {
  owned_tensor out = empty(x.own_shape(), x.type, x.device);
  copy(array_of(out).view_to_write(), x.view(), current_queue(x.device));
  return out;
}

std::optional<cat_call> cat_call::of(const tensor* first, std::size_t count, std::int64_t axis) {
  cat_call call{{}, 0};
  call.pieces.reserve(count);
  for (const tensor* each = first; each != first + count; ++each) {
    const auto piece = array::of(*each);
    const auto along = piece ? from_start(axis, piece->rank) : std::nullopt;
    if (!along) return {};
    call.axis = *along;
    call.pieces.push_back(*piece);
    const array& model = call.pieces.front();
    if (!piece->is_beside(model) || piece->rank != model.rank) return {};
    for (int d = 0; d < model.rank; ++d) {
      if (d != call.axis && piece->extents[d] != model.extents[d]) return {};
    }
  }
  return count == 0 ? std::nullopt : std::optional(std::move(call));
}

owned_tensor cat_call::run() const {
  const array& model = pieces.front();
  shape extents = model.own_shape();
  extents[axis] = 0;
  for (const array& piece : pieces) extents[axis] += piece.extents[axis];
  owned_tensor out = empty(extents, model.type, model.device);
  const array whole = array_of(out);

  std::vector<std::pair<dynamic_view, dynamic_view>> pairs;
  pairs.reserve(pieces.size());
  auto* start = static_cast<char*>(whole.data_to_write());
  for (const array& piece : pieces) {
    dynamic_view part(start, model.type.bytes);
    for (int d = 0; d < piece.rank; ++d) part.append(piece.extents[d], whole.byte_stride(d));
    pairs.emplace_back(part, piece.view());
    start += piece.extents[axis] * whole.byte_stride(axis);
  }
  copy_batch(pairs, current_queue(model.device));
  return out;
}

std::optional<take_call> take_call::of(const tensor& x, const tensor& indices, std::int64_t axis) {
  const auto rows = array::of(x), which = rows ? array::of(indices) : std::nullopt;
  const auto along = which ? from_start(axis, rows->rank) : std::nullopt;
  if (!along || which->device != rows->device || (which->rank != 1 && !which->is_packed())) return {};
  if (which->type.name != "int64" && which->type.name != "int32") return {};
  return take_call{*rows, *which, *along};
}

owned_tensor take_call::run(negative_indices negatives) const {
  shape extents;
  extents.append(x.extents, x.extents + axis).append(indices.extents, indices.extents + indices.rank);
  owned_tensor out = empty(extents.append(x.extents + axis + 1, x.extents + x.rank), x.type, x.device);
  const array result = array_of(out);

  // The library gathers along the first dimension, by a list.
  index_t slice_bytes = x.type.bytes;
  for (int d = axis + 1; d < x.rank; ++d) slice_bytes *= x.extents[d];
  dynamic_view to(result.data_to_write(), x.type.bytes), from(x.data, x.type.bytes);
  to.append(indices.elements, slice_bytes);
  from.append(x.extents[axis], x.byte_stride(axis));
  for (int d = 0; d < x.rank; ++d) {
    if (d == axis) continue;
    to.append(x.extents[d], result.byte_stride(d < axis ? d : d + indices.rank - 1));
    from.append(x.extents[d], x.byte_stride(d));
  }
  dynamic_view list(indices.data, indices.type.bytes);
  list.append(indices.elements, indices.rank == 1 ? indices.byte_stride(0) : indices.type.bytes);
  gather(to, from, list, negatives, current_queue(x.device));
  return out;
}

std::optional<product_call> product_call::of(const tensor& a, const tensor& b) {
  const auto left = array::of(a), right = left ? array::of(b) : std::nullopt;
  if (!right || !left->is_beside(*right) || left->rank != right->rank || left->rank < 2) return {};
  const type_name type = left->type.name;
  if ((type != "bfloat16" && type != "float16" && type != "float32") || forbids_split_sums(left->type))
    return {};
  const int last = left->rank - 1;
  if (left->extents[last] != right->extents[last - 1]) return {};
  if (!std::equal(left->extents, left->extents + last - 1, right->extents)) return {};
  product_call call{*left, *right, left->own_shape()};
  call.result[last] = right->extents[last];
  return call;
}

bool product_call::add(const tensor& x, double its_weight, double products_weight) {
  addend = array::of(x);
  beta = its_weight;
  alpha = products_weight;
  return addend && addend->is_beside(a) && addend->view_like(result) && fits_float(alpha) && fits_float(beta);
}

bool product_call::write_to(const tensor& x) {
  out = array::of(x);
  const int last = result.rank() - 1;
  return out && out->is_beside(a) && out->has(result) && out->strides[last] == 1 &&
         out->strides[last - 1] >= result[last];
}

bool product_call::gains() const {
  // A result that is still to be allocated will be aligned, and apart from the operands: far below them.
  constexpr std::uintptr_t unused_address = 256;
  array planned = a;
  const auto strides = result.packed_strides();
  planned.data = reinterpret_cast<const void*>(unused_address);
  planned.extents = result.data();
  planned.strides = strides.data();
  const bool rounds = a.type.name == "float32" && handle_allows_tf32(current_cublas(a.device));
  return matmul_gains({out.value_or(planned).view(), a.view(), b.view(), a.type.name, rounds, nullptr,
                       static_cast<float>(alpha)},
                      current_queue(a.device));
}

owned_tensor product_call::run() const {
  owned_tensor made = out ? nullptr : empty(result, a.type, a.device);
  void* cublas = current_cublas(a.device);
  const bool rounds = a.type.name == "float32" && (tf32 ? *tf32 : handle_allows_tf32(cublas));
  const auto added = addend ? addend->view_like(result) : std::nullopt;
  owned_tensor workspace;
  const auto allocate = [&](std::size_t bytes) {
    workspace = empty_bytes(bytes, a.device);
    return reinterpret_cast<std::uintptr_t>(array_of(workspace).data);
  };
  matmul({(out ? *out : array_of(made)).view_to_write(), a.view(), b.view(), a.type.name, rounds,
          added ? &*added : nullptr, static_cast<float>(alpha), static_cast<float>(beta)},
         current_queue(a.device), allocate, cublas);
  return made;
}

}  // namespace wideload::python::torch
