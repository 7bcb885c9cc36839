// Many bodies in one launch. They travel in the kernel's parameters, so a batch allocates no GPU memory and a
// graph keeps its own copy.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "body.cuh"
#include "profile.cuh"

namespace wl::detail {

// Bodies of one type, each cut off where its `end_of_use()` says. They fill `bytes_` from the start, and
// their entries fill it from the end.
class packed_bodies {
 public:
  u32 blocks() const { return blocks_; }
  int shared_bytes() const { return shared_bytes_; }

  // False, with nothing added, if it is full.
  bool add(const void* body, size_t size, u32 blocks, int shared_bytes) {
    const size_t end = used_ + round_up(static_cast<index_t>(size), alignof(u64));
    if (end + (count_ + 1) * sizeof(entry) > capacity || blocks > most_blocks - blocks_) return false;
    const entry added{blocks_, used_};
    std::memcpy(bytes_ + used_, body, size);
    std::memcpy(bytes_ + capacity - ++count_ * sizeof(entry), &added, sizeof(entry));
    used_ = static_cast<u32>(end);
    blocks_ += blocks;
    shared_bytes_ = std::max(shared_bytes_, shared_bytes);
    return true;
  }

  // After the last `add`.
  void make_guide() {
    while (blocks_ >> guide_shift_ >= guides) ++guide_shift_;
    u32 body = 0;
    for (u32 guide = 0; guide <= guides; ++guide) {
      while (body + 1 < count_ && entry_of(body + 1).first_block <= u64{guide} << guide_shift_) ++body;
      guide_[guide] = static_cast<u16>(body);
    }
  }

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
  static constexpr size_t capacity = 32000;  // Parameters may take 32,764 bytes.
  static constexpr u32 most_blocks = 0x7fffffff;
  // A search of all entries would miss the constant cache at every step, so a guide names the body of every
  // 2^guide_shift_ blocks.
  static constexpr u32 guides = 256;

  struct entry {
    u32 first_block;
    u32 offset;
  };

  WL_HOST_DEVICE const entry& entry_of(u32 body) const {
    return *reinterpret_cast<const entry*>(bytes_ + capacity - (body + 1) * sizeof(entry));
  }

  u32 blocks_ = 0;
  int shared_bytes_ = 0;
  u32 count_ = 0;
  u32 used_ = 0;
  u32 guide_shift_ = 0;
  u16 guide_[guides + 1] = {};
  alignas(u64) u8 bytes_[capacity] = {};
};

template <class Body>
struct plain_batch {
  packed_bodies bodies;

  u32 blocks() const { return bodies.blocks(); }
  WL_HOST_DEVICE void operator()(u32 block, u32 thread) const {
    const Body& body = bodies.find<Body>(block);
    body(block, thread);
  }
};

template <class Body>
struct staged_batch {
  static constexpr int threads = Body::threads;
  packed_bodies bodies;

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
  explicit batch_launcher(Launcher& launcher) : launcher_(launcher), profile_(launcher.profile()) {
    profile_.multiprocessors = 1;  // No body has to fill the GPU alone.
  }

  const device_profile& profile() const { return profile_; }

  template <class Body>
  bool launch(const Body& body) {
    return add(body, 0, [](Launcher& launcher, const packed_bodies& bodies) {
      return launcher.launch(plain_batch<Body>{bodies});
    });
  }

  template <class Body>
  bool launch_staged(const Body& body) {
    return add(body, body.shared_bytes(), [](Launcher& launcher, const packed_bodies& bodies) {
      return launcher.launch_staged(staged_batch<Body>{bodies});
    });
  }

  bool flush() {
    return std::all_of(queues_.begin(), queues_.end(), [&](queue& each) { return run(each); });
  }

 private:
  using start_function = bool (*)(Launcher&, const packed_bodies&);

  struct queue {
    start_function start;  // Tells the type of its bodies.
    std::unique_ptr<packed_bodies> bodies;
  };

  bool run(queue& full) {
    full.bodies->make_guide();
    const bool started = full.start(launcher_, *full.bodies);
    *full.bodies = {};
    return started;
  }

  template <class Body>
  bool add(const Body& body, int shared_bytes, start_function start) {
    auto own =
        std::find_if(queues_.begin(), queues_.end(), [&](const queue& each) { return each.start == start; });
    if (own == queues_.end()) own = queues_.insert(own, {start, std::make_unique<packed_bodies>()});
    const size_t size = static_cast<const char*>(body.end_of_use()) - reinterpret_cast<const char*>(&body);
    const auto is_added = [&] { return own->bodies->add(&body, size, body.blocks(), shared_bytes); };
    return is_added() || (run(*own) && is_added());
  }

  Launcher& launcher_;
  device_profile profile_;
  std::vector<queue> queues_;
};

}  // namespace wl::detail
