// Whole calls on tensors. Each is described from its arguments, or is not where PyTorch would raise or where
// anything is unusual. The caller then decides whether to run it.
#pragma once

#include <vector>

#include "array.h"

namespace wideload::python::torch {

struct copy_call {
  static std::optional<copy_call> of(const tensor& dst, const tensor& src);
  // False, with nothing done, where the shapes do not broadcast or the conversion has no kernel.
  bool run() const;

  array dst, src;
};

owned_tensor packed_copy(const array& x);

struct cat_call {
  static std::optional<cat_call> of(const tensor* first, std::size_t count, std::int64_t axis);
  owned_tensor run() const;

  std::vector<array> pieces;
  int axis;
};

struct take_call {
  // The indices are packed, or have one dimension.
  static std::optional<take_call> of(const tensor& x, const tensor& indices, std::int64_t axis);
  owned_tensor run(negative_indices negatives) const;

  array x, indices;
  int axis;
};

// Of two matrices, or of two equal batches of them. Sums are float.
struct product_call {
  static std::optional<product_call> of(const tensor& a, const tensor& b);
  // These two are false where the argument does not fit.
  bool add(const tensor& x, double its_weight, double products_weight);
  bool write_to(const tensor& x);

  bool gains() const;
  // Null after `write_to`.
  owned_tensor run() const;

  array a, b;
  shape result;
  double alpha = 1;
  std::optional<bool> tf32{};  // Else as PyTorch is set.
  std::optional<array> addend{};
  double beta = 0;
  std::optional<array> out{};
};

}  // namespace wideload::python::torch
