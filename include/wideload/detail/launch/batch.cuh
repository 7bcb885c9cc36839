// Many bodies in one launch. They travel in the kernel's parameters, so a batch allocates no GPU memory and a
// graph keeps its own copy.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "body.cuh"
#include "profile.cuh"

namespace wl::detail {

// Parameters may take 32,764 bytes, but so many cost the host three launches' time.
inline constexpr size_t long_parameters = 32000, short_parameters = 2048;

// Bodies of one type, each cut off where its `end_of_use()` says.
struct body_list {
  struct entry {
    u32 first_block;
    u32 offset;
  };

  size_t size() const { return bytes.size() + entries.size() * sizeof(entry); }

  // False, with nothing added, if one launch could not take it too.
  bool add(const void* body, size_t body_bytes, u32 its_blocks, int its_shared_bytes) {
    constexpr u32 most_blocks = 0x7fffffff;
    const size_t padded = round_up(static_cast<index_t>(body_bytes), alignof(u64));
    if (size() + padded + sizeof(entry) > long_parameters || its_blocks > most_blocks - blocks) return false;
    entries.push_back({blocks, static_cast<u32>(bytes.size())});
    bytes.reserve(short_parameters);
    bytes.resize(bytes.size() + padded);
    std::memcpy(&bytes[entries.back().offset], body, body_bytes);
    blocks += its_blocks;
    shared_bytes = std::max(shared_bytes, its_shared_bytes);
    return true;
  }

  std::vector<u8> bytes;
  std::vector<entry> entries;
  u32 blocks = 0;
  int shared_bytes = 0;
};

// The same as a kernel takes them. They fill `bytes_` from the start, and their entries fill it from the end.
template <size_t Capacity>
class packed_bodies {
  using entry = body_list::entry;

 public:
  explicit packed_bodies(const body_list& list) : blocks_(list.blocks), shared_bytes_(list.shared_bytes) {
    std::memcpy(bytes_, list.bytes.data(), list.bytes.size());
    u8* place = bytes_ + Capacity;
    for (const entry& each : list.entries) std::memcpy(place -= sizeof(entry), &each, sizeof(entry));

    while (blocks_ >> guide_shift_ >= guides) ++guide_shift_;
    size_t body = 0;
    for (u32 guide = 0; guide <= guides; ++guide) {
      while (body + 1 < list.entries.size() && list.entries[body + 1].first_block <= u64{guide}
                                                                                         << guide_shift_)
        ++body;
      guide_[guide] = static_cast<u16>(body);
    }
  }

  u32 blocks() const { return blocks_; }
  int shared_bytes() const { return shared_bytes_; }

  // The body that a block belongs to. `block` becomes its number in that body.
  template <class Body>
  WL_HOST_DEVICE const Body& find(u32& block) const {
    u32 low = guide_[block >> guide_shift_];
    u32 high = guide_[(block >> guide_shift_) + 1];
    while (low < high) {
      const u32 middle = (low + high + 1) / 2;
      if (entry_of(middle).first_block <= block) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    block -= entry_of(low).first_block;
    return *reinterpret_cast<const Body*>(bytes_ + entry_of(low).offset);
  }

 private:
  // A search of all entries would miss the constant cache at every step, so a guide names the body of every
  // 2^guide_shift_ blocks. Long parameters have 256 guides, and short ones 16.
  static constexpr u32 guides = Capacity / 125;

  WL_HOST_DEVICE const entry& entry_of(u32 body) const {
    return *reinterpret_cast<const entry*>(bytes_ + Capacity - (body + 1) * sizeof(entry));
  }

  u32 blocks_;
  int shared_bytes_;
  u32 guide_shift_ = 0;
  u16 guide_[guides + 1];
  alignas(u64) u8 bytes_[Capacity] = {};
};

template <class Body, size_t Capacity>
struct plain_batch {
  packed_bodies<Capacity> bodies;

  u32 blocks() const { return bodies.blocks(); }
  WL_HOST_DEVICE void operator()(u32 block, u32 thread) const {
    const Body& body = bodies.template find<Body>(block);
    body(block, thread);
  }
};

template <class Body>
struct staged_batch {
  static constexpr int threads = Body::threads;
  packed_bodies<long_parameters> bodies;

  u32 blocks() const { return bodies.blocks(); }
  int shared_bytes() const { return bodies.shared_bytes(); }
  template <class Block>
  WL_HOST_DEVICE void operator()(Block block) const {
    const Body& body = bodies.find<Body>(block.number);
    body(block);
  }
};

// Stands in for a launcher, and collects what it is given by type. Nothing is certain to run before `flush`.
template <class Launcher>
class batch_launcher {
 public:
  // Of a few copies, those with tiles are launched alone: their plans are too long for short parameters.
  batch_launcher(Launcher& launcher, size_t copies)
      : launcher_(launcher), profile_(launcher.profile()), are_few_(copies <= 3) {
    if (are_few_) return;
    profile_.multiprocessors = 1;  // No body has to fill the GPU alone.
    profile_.launch_bound_bytes = profile_.least_batched_tile_bytes;
  }

  const device_profile& profile() const { return profile_; }

  template <class Body>
  bool launch(const Body& body) {
    return add(body, 0, [](Launcher& launcher, const body_list& list) {
      if (list.size() <= short_parameters)
        return launcher.launch(plain_batch<Body, short_parameters>{packed_bodies<short_parameters>(list)});
      return launcher.launch(plain_batch<Body, long_parameters>{packed_bodies<long_parameters>(list)});
    });
  }

  template <class Body>
  bool launch_staged(const Body& body) {
    if (are_few_) return launcher_.launch_staged(body);
    return add(body, body.shared_bytes(), [](Launcher& launcher, const body_list& list) {
      return launcher.launch_staged(staged_batch<Body>{packed_bodies<long_parameters>(list)});
    });
  }

  bool flush() {
    return std::all_of(queues_.begin(), queues_.end(), [&](queue& each) { return run(each); });
  }

 private:
  using start_function = bool (*)(Launcher&, const body_list&);

  struct queue {
    start_function start;  // Tells the type of its bodies.
    body_list bodies;
  };

  bool run(queue& full) { return full.start(launcher_, std::exchange(full.bodies, {})); }

  template <class Body>
  bool add(const Body& body, int shared_bytes, start_function start) {
    auto own =
        std::find_if(queues_.begin(), queues_.end(), [&](const queue& each) { return each.start == start; });
    if (own == queues_.end()) own = queues_.insert(own, {start, {}});
    const size_t size = static_cast<const char*>(body.end_of_use()) - reinterpret_cast<const char*>(&body);
    const auto is_added = [&] { return own->bodies.add(&body, size, body.blocks(), shared_bytes); };
    return is_added() || (run(*own) && is_added());
  }

  Launcher& launcher_;
  device_profile profile_;
  bool are_few_;
  std::vector<queue> queues_;
};

}  // namespace wl::detail
