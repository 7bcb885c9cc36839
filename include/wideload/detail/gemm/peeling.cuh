// A product in which one large matrix is misaligned, without moving that matrix.
//
// Whatever its leading dimension, every eighth column of a 16-bit matrix has the same phase. Skip a few
// leading elements of each and those columns are an aligned matrix, so the eight classes are one aligned,
// batched call. What the skipping leaves out is a thin strip at each end of the columns.
#pragma once

#include <numeric>

#include "../copy/dispatch.cuh"
#include "../vec/lane.cuh"
#include "scratch.cuh"

namespace wl::detail {

// Class r holds columns r, r + period and so on, each from row head(r) for `length` rows.
struct column_classes {
  int first_head;
  int head_step;
  int period;
  index_t length;
  index_t columns;  // In each class. Up to period - 1 are left over.

  column_classes(const stored_matrix& x, int element) {
    const int unit = chunk_bytes / element;
    first_head = static_cast<int>((0 - x.data) % chunk_bytes) / element;
    head_step = static_cast<int>((unit - x.ld % unit) % unit);
    period = unit / std::gcd(head_step, unit);
    length = (x.rows - head(period - 1)) / unit * unit;
    columns = x.columns / period;
  }

  WL_HOST_DEVICE int head(int r) const { return first_head + r * head_step; }

  // The classes of a matrix with as many columns, whole.
  stored_matrix deal(stored_matrix x) const {
    x.columns = columns;
    x.stride = x.ld;
    x.ld *= period;
    return x;
  }

  // Of each batch of a matrix, the rows from its head on.
  stored_matrix skip_rows(const stored_matrix& x, int element) const {
    stored_matrix rest = x.block(first_head, 0, length, x.width(), element);
    rest.stride += head_step * (x.transposed ? x.ld : 1);
    return rest;
  }
};

// The operand itself if it is aligned and stored the given way round, or else room for such a copy.
inline stored_matrix in_form(const product& p, stored_matrix x, bool transposed, scratch& space) {
  x.stride = 0;
  return x.transposed == transposed && p.is_aligned(x)
             ? x
             : space.take(transposed, x.height(), x.width(), 1, p.element);
}

template <class Backend>
bool fill_form(const stored_matrix& form, const stored_matrix& x, int element, Backend& backend) {
  return form.data == x.data || launch_copy(copy_between(form, x, 1, element), backend);
}

template <class Backend>
bool multiply_block(const product& p, index_t top, index_t left, index_t height, index_t width,
                    Backend& backend) {
  return height == 0 || width == 0 || backend.multiply(p.block(top, left, height, width));
}

// C is written in place. The strips overlap the classes and are written twice, which needs beta to be 0.
class peeled_output {
 public:
  static bool applies(const product& p) {
    return p.batches == 1 && p.beta == 0 && p.k() % p.chunk_elements() == 0 && p.m() >= 128 && p.n() >= 8;
  }

  explicit peeled_output(const product& p) : whole_(p) {}

  index_t workspace_bytes() const {
    scratch space(0);
    operands(space);
    return space.bytes();
  }

  template <class Backend>
  bool run(u64 workspace, Backend& backend) const {
    scratch space(workspace);
    const product p = operands(space);
    const column_classes classes(p.c, p.element);
    product body = p;
    body.a = classes.skip_rows(p.a, p.element);
    body.b = classes.deal(p.b);
    body.c = classes.skip_rows(classes.deal(p.c), p.element);
    body.batches = classes.period;
    const index_t dealt = classes.columns * classes.period;
    const index_t bottom = classes.first_head + classes.length;
    return fill_form(p.a, whole_.a, p.element, backend) && fill_form(p.b, whole_.b, p.element, backend) &&
           backend.multiply(body) &&
           multiply_block(p, 0, 0, classes.head(classes.period - 1), dealt, backend) &&
           multiply_block(p, bottom, 0, p.m() - bottom, dealt, backend) &&
           multiply_block(p, 0, dealt, p.m(), p.n() - dealt, backend);
  }

 private:
  // With k contiguous, any row of A and any column of B is aligned.
  product operands(scratch& space) const {
    product p = whole_;
    p.a = in_form(whole_, whole_.a, true, space);
    p.b = in_form(whole_, whole_.b, false, space);
    return p;
  }

  product whole_;
};

// More than the steps of k that a class leaves out.
inline constexpr int strip_depth = 64;

// Gathers the steps of k that the classes leave out, then zeros, from each line of an operand.
template <int Element>
struct strip_gather {
  column_classes classes;
  u64 to;
  u64 from;
  index_t line_stride;  // Bytes.
  index_t k_stride;
  int depth;
  u32 lines;
  bool repeats;  // Each row of A is gathered once for every class. A column of B belongs to one.

  WL_HOST_DEVICE u32 size() const { return lines * (repeats ? classes.period : 1) * strip_depth; }
  u32 blocks() const { return static_cast<u32>(divide_up(size(), block_threads)); }

  WL_HOST_DEVICE void operator()(u32 block, u32 thread) const {
    const u32 index = block * block_threads + thread;
    if (index >= size()) return;
    const int step = static_cast<int>(index % strip_depth);
    const u32 line = index / strip_depth;
    const int head = classes.head(static_cast<int>(repeats ? line / lines : line % classes.period));
    const u64 at =
        from + line % lines * line_stride + (step < head ? step : step + classes.length) * k_stride;
    words<Element> value{};
    if (step < depth) value = load_words<Element, space::global>(global_address(at));
    store_words<Element, space::global>(global_address(to + u64{index} * Element), value);
  }
};

// C = alpha * sums + beta * C.
template <class T>
struct sum_rounding {
  T* c;
  const float* sums;
  index_t ldc;
  index_t sums_ld;
  divisor rows;
  u32 size;
  float alpha;
  float beta;

  static constexpr int per_thread = 4;
  u32 blocks() const { return static_cast<u32>(divide_up(size, block_threads * per_thread)); }

  WL_HOST_DEVICE void operator()(u32 block, u32 thread) const {
    float value[per_thread] = {};
    T* place[per_thread] = {};
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      u32 column = (block * per_thread + i) * block_threads + thread;
      if (column >= size) continue;
      const u32 row = rows.split(column);
      place[i] = c + column * ldc + row;
      value[i] = alpha * sums[column * sums_ld + row];
      if (beta != 0) value[i] += beta * convert_lane<float>(*place[i]);
    }
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (place[i] != nullptr) *place[i] = convert_lane<T>(value[i]);
    }
  }
};

// B is read in place. The classes and the strips each give part of every sum, so they meet in a matrix of
// floats.
template <class T>
class peeled_input {
 public:
  static bool applies(const product& p) {
    return p.batches == 1 && !p.b.transposed && p.m() % p.chunk_elements() == 0 && p.k() >= 128 &&
           p.n() >= 8 &&
           std::max(p.m(), index_t{strip_depth}) * std::max(p.n(), index_t{8} * strip_depth) < index_t{1}
                                                                                                   << 31;
  }

  explicit peeled_input(const product& p) : whole_(p), classes_(p.b, element) {}

  index_t workspace_bytes() const {
    scratch space(0);
    carve(space);
    return space.bytes();
  }

  template <class Backend>
  bool run(u64 workspace, Backend& backend) const {
    scratch space(workspace);
    const auto [a, a_strips, b_strips, sums] = carve(space);
    const stored_matrix& b = whole_.b;
    const product strips{a_strips, classes_.deal(b_strips), classes_.deal(sums), 1, 0,
                         element,  classes_.period};
    product body = strips;
    body.a = a.block(0, classes_.first_head, a.rows, classes_.length, element);
    body.a.stride = classes_.head_step * a.ld;
    body.b = classes_.skip_rows(classes_.deal(b), element);
    body.beta = 1;

    const auto gather = [&](const stored_matrix& to, u64 from, index_t line_stride, index_t k_stride,
                            bool repeats) {
      return backend.launch(strip_gather<element>{
          classes_, to.data, from, line_stride * element, k_stride * element,
          static_cast<int>(whole_.k() - classes_.length), static_cast<u32>(to.columns), repeats});
    };
    const sum_rounding<T> rounding{reinterpret_cast<T*>(whole_.c.data),
                                   reinterpret_cast<const float*>(sums.data),
                                   whole_.c.ld,
                                   sums.ld,
                                   divisor(sums.rows),
                                   static_cast<u32>(sums.rows * sums.columns),
                                   whole_.alpha,
                                   whole_.beta};
    return fill_form(a, whole_.a, element, backend) && gather(a_strips, a.data, 1, a.ld, true) &&
           gather(b_strips, b.data, b.ld, 1, false) && backend.multiply_to_floats(strips) &&
           backend.multiply_to_floats(body) && backend.launch(rounding) &&
           multiply_block(whole_, 0, sums.columns, whole_.m(), whole_.n() - sums.columns, backend);
  }

 private:
  static constexpr int element = sizeof(T);

  struct temporaries {
    stored_matrix a, a_strips, b_strips, sums;
  };

  // With m contiguous, any column of A is aligned.
  temporaries carve(scratch& space) const {
    const index_t dealt = classes_.columns * classes_.period;
    return {in_form(whole_, whole_.a, false, space),
            space.take(true, whole_.m(), strip_depth, classes_.period, element),
            space.take(false, strip_depth, dealt, 1, element),
            space.take(false, whole_.m(), dealt, 1, sizeof(float))};
  }

  product whole_;
  column_classes classes_;
};

}  // namespace wl::detail
