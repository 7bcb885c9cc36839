// A matrix product in BLAS's terms, and why one would be refused.
#pragma once

#include "overlap.cuh"

namespace wl {

// Whether a product takes an operand as it is stored, or its transpose.
enum class op { none, transpose };

namespace detail {

// Column-major matrices, `stride` elements apart.
struct stored_matrix {
  u64 data = 0;
  index_t rows = 0;
  index_t columns = 0;
  index_t ld = 0;
  index_t stride = 0;
  bool transposed = false;
  bool padded = false;  // With zeros, up to the next multiples of `padding_unit`.

  // The extents after any transposition.
  index_t height() const { return transposed ? columns : rows; }
  index_t width() const { return transposed ? rows : columns; }

  // A block of that, whose corner is at (top, left).
  stored_matrix block(index_t top, index_t left, index_t block_height, index_t block_width,
                      int element) const {
    stored_matrix part = *this;
    part.data += (transposed ? left + top * ld : top + left * ld) * element;
    part.rows = transposed ? block_width : block_height;
    part.columns = transposed ? block_height : block_width;
    return part;
  }
};

inline stored_matrix stored(const void* data, op operation, index_t height, index_t width, index_t ld,
                            index_t stride = 0) {
  const bool transposed = operation == op::transpose;
  return {reinterpret_cast<u64>(data),
          transposed ? width : height,
          transposed ? height : width,
          ld,
          stride,
          transposed};
}

// C = alpha * A * B + beta * C, for each of `batches`.
struct product {
  stored_matrix a, b, c;
  float alpha = 1;
  float beta = 0;
  int element = sizeof(float);
  index_t batches = 1;

  index_t m() const { return c.rows; }
  index_t n() const { return c.columns; }
  index_t k() const { return a.width(); }

  double operations() const {
    return 2 * static_cast<double>(m()) * static_cast<double>(n()) * static_cast<double>(k()) *
           static_cast<double>(batches);
  }

  bool is_empty() const { return m() == 0 || n() == 0 || batches == 0; }
  bool reads_operands() const { return alpha != 0 && k() != 0; }

  // Elements in the 16 bytes that cuBLAS's fast kernels need addresses and extents to be multiples of.
  int chunk_elements() const { return 16 / element; }

  bool is_aligned(const stored_matrix& x) const {
    return (x.data | static_cast<u64>(x.ld | (batches > 1 ? x.stride : 0)) * element) % 16 == 0;
  }

  // The product that gives a block of C.
  product block(index_t top, index_t left, index_t height, index_t width) const {
    product part = *this;
    part.a = a.block(top, 0, height, k(), element);
    part.b = b.block(0, left, k(), width, element);
    part.c = c.block(top, left, height, width, element);
    return part;
  }

  product some_batches(index_t first, index_t count) const {
    product part = *this;
    for (stored_matrix* x : {&part.a, &part.b, &part.c}) x->data += first * x->stride * element;
    part.batches = count;
    return part;
  }

  u64 end_of(const stored_matrix& x) const {
    return x.data + ((batches - 1) * x.stride + (x.columns - 1) * x.ld + x.rows) * element;
  }

  strided_layout<1> layout_of(const stored_matrix& x) const {
    strided_layout<1> layout({x.data}, {element});
    layout.append({x.rows, {element}});
    layout.append({x.columns, {x.ld * element}});
    layout.append({batches, {x.stride * element}});
    return layout;
  }
};

inline bool is_addressable(const stored_matrix& x, index_t batches) {
  const auto times = [](index_t a, index_t b) { return static_cast<double>(a) * static_cast<double>(b); };
  return times(x.columns, x.ld) + times(batches, x.stride) < 0x1p52;
}

inline bool share_bytes(const product& p, const stored_matrix& first, const stored_matrix& second) {
  // A product may take only microseconds, so the usual case is settled before any layout is built.
  if (p.end_of(first) <= second.data || p.end_of(second) <= first.data) return false;
  return destination_overlaps(p.layout_of(first), p.layout_of(second), 0) != overlap::no;
}

// Null for a product that can be computed.
inline const char* refusal(const product& p) {
  if (p.m() < 0 || p.n() < 0 || p.k() < 0 || p.batches < 0)
    return "m, n, k or the number of batches is negative";
  if (p.a.ld < std::max<index_t>(p.a.rows, 1))
    return "lda is less than the rows of A as it is stored: m, or k if transposed";
  if (p.b.ld < std::max<index_t>(p.b.rows, 1))
    return "ldb is less than the rows of B as it is stored: k, or n if transposed";
  if (p.c.ld < std::max<index_t>(p.c.rows, 1)) return "ldc is less than m";
  if (p.a.stride < 0 || p.b.stride < 0 || p.c.stride < 0) return "a stride between batches is negative";
  if (p.is_empty()) return nullptr;

  for (const stored_matrix* x : {&p.c, &p.a, &p.b}) {
    if (x != &p.c && !p.reads_operands()) break;
    if (x->data == 0)
      return x == &p.a ? "A is a null pointer" : x == &p.b ? "B is a null pointer" : "C is a null pointer";
    if ((x->data & (p.element - 1)) != 0) return "a pointer is not aligned to the size of an element";
    if (!is_addressable(*x, p.batches)) return "a matrix reaches past any address space";
    if (x != &p.c && share_bytes(p, p.c, *x)) {
      return "C shares bytes with A or B: write the result elsewhere";
    }
  }
  if (p.batches > 1 && destination_overlaps_itself(simplified(p.layout_of(p.c))) != overlap::no) {
    return "two batches of C share bytes: give a larger stride between them";
  }
  return nullptr;
}

}  // namespace detail
}  // namespace wl
