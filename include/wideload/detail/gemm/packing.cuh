// Copies matrices to aligned, larger ones and fills the rest with zeros. One launch takes all the operands of
// a product, since at a thousand rows a launch costs as much as the copy.
#pragma once

#include "../launch/body.cuh"
#include "../layout/product.cuh"

namespace wl::detail {

// cuBLAS needs 16 bytes, but is fastest on whole cache lines.
inline constexpr index_t padding_unit = 64;

constexpr index_t padded(index_t extent) { return round_up(extent, padding_unit); }

class packing {
 public:
  // `to` is aligned, and has fewer than 2^31 chunks. It is filled up to its leading dimension.
  void add(const stored_matrix& to, const stored_matrix& from, index_t batches, int element) {
    job& j = jobs_[count_++];
    j.to = to.data;
    j.to_batch_stride = to.stride * element;
    j.from = from.data;
    j.column_stride = from.ld * element;
    j.batch_stride = from.stride * element;
    j.column_bytes = from.rows * element;
    j.columns = static_cast<u32>(from.columns);
    j.chunks_per_column = divisor(to.ld * element / chunk_bytes);
    j.padded_columns = divisor(to.columns);
    j.chunks = static_cast<u32>(j.chunks_per_column.value() * to.columns * batches);
    j.first_block = blocks_;
    blocks_ += static_cast<u32>(divide_up(j.chunks, block_threads));
  }

  u32 blocks() const { return blocks_; }

  WL_HOST_DEVICE void operator()(u32 block, u32 thread) const {
    await_earlier_kernels();
    const job& j = jobs_[(block >= jobs_[1].first_block ? 1 : 0) + (block >= jobs_[2].first_block ? 1 : 0)];
    const u32 index = (block - j.first_block) * block_threads + thread;
    if (index >= j.chunks) return;
    u32 batch = index;
    const index_t offset = index_t{j.chunks_per_column.split(batch)} * chunk_bytes;
    const u32 column = j.padded_columns.split(batch);
    chunk value{};
    if (column < j.columns && offset < j.column_bytes) {
      value = fetch(j.from + batch * j.batch_stride + column * j.column_stride + offset, offset == 0,
                    j.column_bytes - offset);
    }
    const u64 to =
        j.to + batch * j.to_batch_stride + u64{column} * j.chunks_per_column.value() * chunk_bytes + offset;
    global_chunk(to & ~u64{15}).store<chunk_bytes>(0, value);
  }

 private:
  // The 16 bytes at `from`, with zeros after the first `left`.
  WL_HOST_DEVICE static chunk fetch(u64 from, bool starts_column, index_t left) {
    constexpr int grain = 2;
    const address at = global_address(from);
    if (!starts_column && left >= 2 * chunk_bytes)
      return read_pieces_at<chunk_bytes, grain, space::global>(at).bits();
    return read_exactly<grain, chunk_at<space::global>>(
        at, static_cast<int>(left < chunk_bytes ? left : chunk_bytes));
  }

  struct job {
    u32 first_block = ~0U;
    u32 chunks;
    u64 to;
    index_t to_batch_stride;
    u64 from;
    index_t column_stride;
    index_t batch_stride;
    index_t column_bytes;
    u32 columns;
    divisor chunks_per_column;
    divisor padded_columns;
  };

  job jobs_[3] = {};
  int count_ = 0;
  u32 blocks_ = 0;
};

}  // namespace wl::detail
