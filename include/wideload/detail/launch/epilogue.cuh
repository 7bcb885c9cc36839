// What the products share after their sums: the default epilogue, and the kernel that joins the parts of a
// split k.
#pragma once

#include "../layout/product.cuh"
#include "../vec/lane.cuh"
#include "body.cuh"

namespace wl {

struct no_epilogue {
  WL_HOST_DEVICE float operator()(float value, index_t /*row*/, index_t /*column*/) const { return value; }
};

}  // namespace wl

namespace wl::detail {

// Where k is split, each part's sums go to a matrix of their own, laid out as C is. A batch's follow each
// other.
struct partial_sums {
  float* data;
  index_t ld;  // A multiple of 16, as is the room for columns.
  index_t size;

  static partial_sums shaped_for(const product& p, u64 at) {
    const index_t ld = round_up(p.m(), 16);
    return {reinterpret_cast<float*>(at), ld, ld * round_up(p.n(), 16)};
  }

  static index_t bytes_for(const product& p, int splits) {
    return splits == 1 ? 0 : shaped_for(p, 0).size * splits * p.batches * index_t{sizeof(float)};
  }
};

// Adds them in one order, so that every run gives the same result. C has fewer than 2^31 elements, and
// to the epilogue its corner is at (top, left).
template <class T, class Epilogue>
class sum_of_parts {
 public:
  sum_of_parts(const product& p, int splits, u64 workspace, u64 bias, const Epilogue& epilogue,
               index_t top = 0, index_t left = 0)
      : parts_(partial_sums::shaped_for(p, workspace)),
        splits_(splits),
        c_(reinterpret_cast<T*>(p.c.data)),
        ldc_(p.c.ld),
        stride_(p.c.stride),
        bias_(reinterpret_cast<const T*>(bias)),
        alpha_(p.alpha),
        beta_(p.beta),
        rows_(p.m()),
        columns_(p.n()),
        elements_(static_cast<u32>(p.m() * p.n() * p.batches)),
        top_(top),
        left_(left),
        epilogue_(epilogue) {}

  u32 blocks() const { return static_cast<u32>(divide_up(elements_, block_threads)); }

  WL_HOST_DEVICE void operator()(u32 block, u32 thread) const {
    u32 batch = block * block_threads + thread;
    await_earlier_kernels();
    if (batch >= elements_) return;
    const u32 row = rows_.split(batch), column = columns_.split(batch);
    const float* part = parts_.data + parts_.size * splits_ * batch + column * parts_.ld + row;
    constexpr int in_flight = 16;
    float sum = 0;
    WL_NO_UNROLL
    for (int first = 0; first < splits_; first += in_flight) {
      float values[in_flight];
      WL_UNROLL
      for (int i = 0; i < in_flight; ++i, part += parts_.size) values[i] = first + i < splits_ ? *part : 0;
      WL_UNROLL
      for (const float value : values) sum += value;
    }
    T& element = c_[batch * stride_ + column * ldc_ + row];
    sum *= alpha_;
    if (beta_ != 0) sum += beta_ * convert_lane<float>(element);
    if (bias_ != nullptr) sum += convert_lane<float>(bias_[row]);
    element = convert_lane<T>(static_cast<float>(epilogue_(sum, top_ + row, left_ + column)));
  }

 private:
  partial_sums parts_;
  int splits_;
  T* c_;
  index_t ldc_;
  index_t stride_;
  const T* bias_;
  float alpha_;
  float beta_;
  divisor rows_, columns_;
  u32 elements_;
  index_t top_, left_;
  Epilogue epilogue_;
};

}  // namespace wl::detail
