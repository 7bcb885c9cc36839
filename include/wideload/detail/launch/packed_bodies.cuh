// The bodies of many copies in one launch. They travel in the kernel's parameters, so a batch allocates no
// GPU memory and a graph keeps its own copy.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "../layout/indexer.cuh"
#include "body.cuh"
#include "guided_search.cuh"

namespace wl::detail {

// Parameters may take 32,764 bytes, but so many cost the host three launches' time.
inline constexpr size_t long_parameters = 32000, short_parameters = 2048;

// Bodies of one type, each cut off where its `end_of_use()` says, and an entry for each use of one.
struct body_list {
  struct entry {
    u32 first_block;
    u32 offset;
    addresses<2> shift;
  };

  size_t size() const { return bytes.size() + entries.size() * sizeof(entry); }

  // False, with nothing added, if one launch could not take it too.
  bool add(const void* body, size_t body_bytes, u32 its_blocks, int its_shared_bytes) {
    const size_t offset = bytes.size(), padded = round_up(static_cast<index_t>(body_bytes), alignof(u64));
    if (size() + padded + sizeof(entry) > long_parameters ||
        !add_again(static_cast<u32>(offset), its_blocks, {}))
      return false;
    bytes.reserve(short_parameters);
    bytes.resize(offset + padded);
    std::memcpy(&bytes[offset], body, body_bytes);
    shared_bytes = std::max(shared_bytes, its_shared_bytes);
    return true;
  }

  // The same for the body at `offset`.
  bool add_again(u32 offset, u32 its_blocks, const addresses<2>& shift) {
    constexpr u32 most_blocks = 0x7fffffff;
    if (size() + sizeof(entry) > long_parameters || its_blocks > most_blocks - blocks) return false;
    entries.push_back({blocks, offset, shift});
    blocks += its_blocks;
    return true;
  }

  std::vector<u8> bytes;
  std::vector<entry> entries;
  u32 blocks = 0;
  int shared_bytes = 0;
};

// The same as a kernel takes them. The entries come first: counted back from the end, ptxas 13.0 addresses
// them with an offset past 32,767, which the GPU takes for a negative one.
template <size_t Capacity>
class packed_bodies {
  using entry = body_list::entry;

 public:
  explicit packed_bodies(const body_list& list)
      : blocks_(list.blocks),
        shared_bytes_(list.shared_bytes),
        search_(static_cast<u32>(list.entries.size()), blocks_,
                [&](u32 i) { return list.entries[i].first_block; }) {
    const size_t first_body = list.entries.size() * sizeof(entry);
    std::memcpy(bytes_ + first_body, list.bytes.data(), list.bytes.size());
    u8* place = bytes_;
    for (entry each : list.entries) {
      each.offset += static_cast<u32>(first_body);
      std::memcpy(place, &each, sizeof(entry));
      place += sizeof(entry);
    }
  }

  u32 blocks() const { return blocks_; }
  int shared_bytes() const { return shared_bytes_; }

  template <class Body>
  WL_HOST_DEVICE const Body& body_of(const entry& use) const {
    return *reinterpret_cast<const Body*>(bytes_ + use.offset);
  }

  // The entry that a block belongs to.
  WL_HOST_DEVICE const entry& find(u32 block) const {
#ifdef __CUDA_ARCH__
    // Otherwise ptxas may read the body through the uniform cache, which is too small for many: 0.56 against
    // 0.89.
    block += threadIdx.x & hidden_zero();
#endif
    return entry_of(search_.find(block, sought_by::block, [&](u32 i) { return entry_of(i).first_block; }));
  }

 private:
  WL_HOST_DEVICE const entry& entry_of(u32 body) const {
    return *reinterpret_cast<const entry*>(bytes_ + body * sizeof(entry));
  }

  u32 blocks_;
  int shared_bytes_;
  guided_search<Capacity / 125> search_;  // Long parameters have 256 guides, and short ones 16.
  alignas(u64) u8 bytes_[Capacity] = {};
};

template <class Body, size_t Capacity>
struct plain_batch {
  packed_bodies<Capacity> bodies;

  u32 blocks() const { return bodies.blocks(); }
  WL_HOST_DEVICE void operator()(u32 block, u32 thread) const {
    const body_list::entry& use = bodies.find(block);
    bodies.template body_of<Body>(use)(block - use.first_block, thread, use.shift);
  }
};

template <class Body>
struct staged_batch {
  static constexpr int threads = Body::threads;
  static constexpr int resident_blocks = Body::resident_blocks;
  packed_bodies<long_parameters> bodies;

  u32 blocks() const { return bodies.blocks(); }
  int shared_bytes() const { return bodies.shared_bytes(); }
  template <class Block>
  WL_HOST_DEVICE void operator()(Block block) const {
    const body_list::entry& use = bodies.find(block.number);
    block.number -= use.first_block;
    bodies.body_of<Body>(use)(block, use.shift);
  }
};

}  // namespace wl::detail
