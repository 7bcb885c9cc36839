// Any layout through shared memory, in aligned chunks on both sides. tile_shape.cuh has the terms.
//
// A block copies its tile's segments in as they are, and makes its tables while they are on their way. Then a
// writer takes the elements out in the destination's order.
#pragma once

#include "tile_writers.cuh"

namespace wl::detail {

// A thread gathers a chunk's worth of elements, unless they make no chunk or their inputs overfill its
// registers.
template <class Job>
constexpr tile_output tile_output_of() {
  constexpr int size = sizeof(typename Job::output);
  constexpr bool makes_chunks =
      have_vectors<typename Job::output> && chunk_bytes / size * Job::input_bytes <= 128;
  return {makes_chunks ? chunk_bytes / size : 1, !makes_chunks};
}

template <class Job>
using writer_for =
    conditional<is_one_of<Job, copy_job<2>, copy_job<4>, copy_job<8>, copy_job<16>>, unit_writer,
                conditional<tile_output_of<Job>().is_buffered, buffer_writer<Job>, chunk_writer<Job>>>;

template <class Writer>
class tile_move {
  static constexpr int inputs = Writer::inputs;

 public:
  static constexpr int threads = block_threads;
  static constexpr int resident_blocks = Writer::resident_blocks;

  tile_move(const Writer& writer, const tile_plan<inputs>& plan) : writer_(writer), plan_(plan) {}

  u32 blocks() const { return plan_.blocks; }
  int shared_bytes() const { return plan_.shared_bytes; }
  const void* end_of_use() const { return plan_.dimensions.end_of_use(); }

  template <class Block>
  WL_HOST_DEVICE void operator()(const Block& block, const addresses<1 + inputs>& shift = {}) const {
    run(block, shift, std::make_index_sequence<inputs>{});
  }

 private:
  template <class Block, size_t... I>
  WL_HOST_DEVICE void run(const Block& block, const addresses<1 + inputs>& shift,
                          std::index_sequence<I...> all) const {
    staged_tile<inputs> t{{plan_}, block.shared(), plan_.base + shift};
    t.locate(block.number);
    block.each_thread([&](u32 thread) { (t.template list_segments<I>(thread), ...); });
    block.sync();
    block.each_thread([&](u32 thread) {
      await_earlier_kernels_alone();
      (t.template load_segments<I>(thread), ...);
      (t.template list_places<I>(thread), ...);
      t.list_lines(thread, all);
      await_chunk_copies();
    });
    block.sync();
    admit_next_kernel();  // Any sooner, its blocks would crowd onto the multiprocessors that have room.
    writer_(block, t);
  }

  Writer writer_;
  tile_plan<inputs> plan_;
};

}  // namespace wl::detail
