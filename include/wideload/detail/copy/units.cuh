// Any layout, a unit of `Grain` bytes at a time, with neighbouring threads on neighbouring units of the
// destination. It serves where the gaps leave nothing wider to move, and for copies too small to fill tiles.
#pragma once

#include "indexing.cuh"

namespace wl::detail {

template <int Grain>
class unit_copy {
  // Enough loads in flight to cover the latency of DRAM.
  static constexpr int per_thread = Grain <= 4 ? 4 : chunk_bytes / Grain;

 public:
  explicit unit_copy(const copy_layout& layout)
      : units_per_run_(layout.run / Grain), units_(static_cast<u32>(layout.bytes() / Grain)), runs_(layout) {}

  u32 blocks() const { return static_cast<u32>(divide_up(units_, block_threads * per_thread)); }

  WL_HOST_DEVICE void operator()(u32 block, u32 thread) const {
    const u32 first = block * (block_threads * per_thread) + thread;
    u32 run[per_thread];
    u32 offset[per_thread];
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      run[i] = first + i * block_threads;
      offset[i] = units_per_run_.split(run[i]) * Grain;
    }
    address_pair at[per_thread];
    runs_.find(run, offset, at);

    words<Grain> value[per_thread] = {};
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (first + i * block_threads >= units_) continue;
      value[i] = load_words<Grain, space::global>(global_address(at[i].src));
    }
    WL_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (first + i * block_threads >= units_) continue;
      store_words<Grain, space::global>(global_address(at[i].dst), value[i]);
    }
  }

 private:
  divisor units_per_run_;
  u32 units_;
  run_finder runs_;
};

}  // namespace wl::detail
