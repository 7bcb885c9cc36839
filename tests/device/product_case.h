// Seeded random matrix products, with NaN in all padding, and their check against float64.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>
#include <vector>

#include "wideload/detail/layout/product.cuh"
#include "wideload/detail/vec/lane.cuh"

namespace support {

using wl::index_t;

// Column-major batches. The storage ends with the last element, or `guard` elements after it.
template <class T>
struct host_matrices {
  wl::op operation = wl::op::none;
  index_t rows = 0, columns = 0, ld = 1, stride = 0, offset = 0;
  std::vector<T> storage;

  index_t place(index_t batch, index_t i, index_t j) const {
    return offset + batch * stride + (operation == wl::op::none ? i + j * ld : j + i * ld);
  }
  double at(index_t batch, index_t i, index_t j) const {
    return wl::detail::convert_lane<float>(storage[place(batch, i, j)]);
  }
};

struct product_shape {
  index_t m, n, k;
  index_t batches = 1;
};

template <class T>
class product_case {
 public:
  product_shape shape;
  float alpha, beta;
  host_matrices<T> a, b, c;

  product_case(std::mt19937& random, const product_shape& extents, wl::op op_a, wl::op op_b, float beta_given)
      : shape(extents), alpha(random() % 2 == 0 ? 1 : -0.75F), beta(beta_given) {
    a = make(random, op_a, shape.m, shape.k, false);
    b = make(random, op_b, shape.k, shape.n, false);
    c = make(random, wl::op::none, shape.m, shape.n, true);
  }

  static product_case any(std::mt19937& random, const product_shape& extents) {
    const auto operation = [&] { return random() % 2 == 0 ? wl::op::none : wl::op::transpose; };
    const wl::op op_a = operation();
    const wl::op op_b = operation();
    const float beta = random() % 2 == 0 ? 0 : 1.5F;
    return {random, extents, op_a, op_b, beta};
  }

  // The problem over copies of the three storages.
  wl::detail::product over(const T* a_storage, const T* b_storage, T* c_storage) const {
    using wl::detail::stored;
    return {stored(a_storage + a.offset, a.operation, shape.m, shape.k, a.ld, a.stride),
            stored(b_storage + b.offset, b.operation, shape.k, shape.n, b.ld, b.stride),
            stored(c_storage + c.offset, c.operation, shape.m, shape.n, c.ld, c.stride),
            alpha,
            beta,
            sizeof(T),
            shape.batches};
  }

  // Every element must be a number and all else untouched. Past 10^7 operations a sample of the sums is
  // checked, most densely at the edges. `product_error` is the relative error allowed in each term.
  template <class Epilogue>
  testing::AssertionResult check(std::vector<T> result, double product_error,
                                 const Epilogue& epilogue) const {
    std::mt19937 random(1);
    const index_t one_in = 1 + shape.m * shape.n * shape.k * shape.batches / 10000000;
    for (index_t batch = 0; batch < shape.batches; ++batch) {
      for (index_t j = 0; j < shape.n; ++j) {
        for (index_t i = 0; i < shape.m; ++i) {
          T& element = result[c.place(batch, i, j)];
          const double got = wl::detail::convert_lane<float>(element);
          const bool at_edge = i < 64 || i >= shape.m - 64 || j >= shape.n - 8;
          const bool sampled = random() % (at_edge ? 1 + one_in / 4 : one_in) == 0;
          if (std::isnan(got) || (sampled && !is_close(got, batch, i, j, product_error, epilogue))) {
            return failure() << "element " << i << ", " << j << " of batch " << batch << " is " << got;
          }
          element = c.storage[c.place(batch, i, j)];
        }
      }
    }
    if (std::memcmp(result.data(), c.storage.data(), result.size() * sizeof(T)) != 0)
      return failure() << "wrote outside C";
    return testing::AssertionSuccess();
  }

  testing::AssertionResult check(const std::vector<T>& result, double product_error = 0) const {
    return check(result, product_error, [](double value, index_t, index_t) { return value; });
  }

 private:
  host_matrices<T> make(std::mt19937& random, wl::op operation, index_t height, index_t width,
                        bool is_output) const {
    const bool aligned = random() % 3 == 0;
    const auto slack = [&](index_t from) {
      return from + static_cast<index_t>(aligned ? -from & 7 : random() % 2 * (random() % 9));
    };
    const index_t guard = is_output ? 32 : 0;
    host_matrices<T> x;
    x.operation = operation;
    x.rows = operation == wl::op::none ? height : width;
    x.columns = operation == wl::op::none ? width : height;
    x.offset = slack(guard);
    x.ld = slack(std::max<index_t>(x.rows, 1));
    x.stride = is_output || random() % 4 != 0 ? slack(x.ld * x.columns) : 0;
    const index_t reach =
        height * width == 0 ? 1 : x.place(shape.batches - 1, height - 1, width - 1) + 1 - x.offset;
    x.storage.assign(x.offset + reach + guard, wl::detail::convert_lane<T>(NAN));
    if (is_output && beta == 0) return x;
    // A table, since the generator is too slow for the largest cases.
    std::vector<T> numbers(1021);
    for (T& number : numbers)
      number = wl::detail::convert_lane<T>(std::uniform_real_distribution<float>(-1, 1)(random));
    unsigned state = random();
    for (index_t batch = 0; batch < shape.batches; ++batch) {
      for (index_t column = 0; column < x.columns; ++column) {
        for (index_t row = 0; row < x.rows; ++row) {
          state = state * 1664525 + 1013904223;
          x.storage[x.offset + batch * x.stride + column * x.ld + row] =
              numbers[(state >> 8) % numbers.size()];
        }
      }
    }
    return x;
  }

  // Within one rounding to T of a sum in fp32. Errors in the terms add up as a random walk.
  template <class Epilogue>
  bool is_close(double got, index_t batch, index_t i, index_t j, double product_error,
                const Epilogue& epilogue) const {
    double sum = 0;
    for (index_t d = 0; d < shape.k; ++d) sum += a.at(batch, i, d) * b.at(batch, d, j);
    const double expected = epilogue(alpha * sum + (beta == 0 ? 0 : beta * c.at(batch, i, j)), i, j);
    const double rounding = sizeof(T) == 4 ? 0x1p-22 : std::is_same_v<T, __half> ? 0x1p-11 : 0x1p-8;
    const auto k = static_cast<double>(shape.k);
    return std::abs(got - expected) <=
           rounding * std::abs(expected) + 2e-7 * (k + 4) + 4 * product_error * std::sqrt(k);
  }

  testing::AssertionResult failure() const {
    return testing::AssertionFailure()
           << shape.batches << " of " << shape.m << " x " << shape.n << " x " << shape.k << ", transposes "
           << static_cast<int>(a.operation) << static_cast<int>(b.operation) << ", ld " << a.ld << " " << b.ld
           << " " << c.ld << ", beta " << beta << ": ";
  }
};

// From 1 to `most`, and often a multiple of 8.
inline index_t random_extent(std::mt19937& random, index_t most) {
  const auto extent = static_cast<index_t>(1 + random() % most);
  return random() % 3 == 0 ? (extent + 7) / 8 * 8 : extent;
}

}  // namespace support
