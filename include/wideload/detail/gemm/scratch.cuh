// Carves a product's temporary matrices out of its workspace.
#pragma once

#include "../launch/body.cuh"
#include "../layout/product.cuh"

namespace wl::detail {

inline constexpr index_t scratch_alignment = 256;

// A plan carves twice: from address 0 to learn its size, and from the workspace to run.
class scratch {
 public:
  explicit scratch(u64 base) : base_(base) {}

  // Dense matrices of this height and width after any transposition. One alone has a stride of 0.
  stored_matrix take(bool transposed, index_t height, index_t width, index_t batches, int element) {
    stored_matrix x = stored(nullptr, transposed ? op::transpose : op::none, height, width, 0);
    x.data = base_ + bytes_;
    x.ld = round_up(x.rows, 128 / element);  // Columns that start on cache lines are 7% faster.
    x.stride = batches > 1 ? x.ld * x.columns : 0;
    bytes_ += round_up(x.ld * x.columns * batches * element, scratch_alignment);
    return x;
  }

  index_t bytes() const { return bytes_; }

 private:
  u64 base_;
  index_t bytes_ = 0;
};

}  // namespace wl::detail
