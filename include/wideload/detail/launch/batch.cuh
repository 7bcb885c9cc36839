// Stands in for a launcher, and collects the bodies that it is given by type. Nothing is certain to run
// before `flush`.
#pragma once

#include <optional>
#include <utility>

#include "packed_bodies.cuh"
#include "profile.cuh"

namespace wl::detail {

// Where a body waits for its launch.
struct queued_body {
  size_t queue;
  size_t launches_before;  // Of that queue. After the next, the body is gone.
  u32 offset;
  u32 blocks;
};

template <class Launcher>
class batch_launcher {
 public:
  // Of a few copies, those with tiles are launched alone: their plans are too long for short parameters.
  batch_launcher(Launcher& launcher, size_t copies)
      : launcher_(launcher), profile_(launcher.profile()), are_few_(copies <= 3) {
    if (are_few_) return;
    profile_.is_batched = true;
    profile_.multiprocessors = 1;  // No body has to fill the GPU alone.
  }

  const device_profile& profile() const { return profile_; }

  // Runs `launch` for a copy. If that gives one body, it says where. One that `is_shared` may be long.
  template <class Launch>
  bool plan(bool is_shared, std::optional<queued_body>& where, const Launch& launch) {
    if (!are_few_)
      profile_.launch_bound_bytes =
          is_shared ? launcher_.profile().launch_bound_bytes : profile_.least_batched_tile_bytes;
    bodies_given_ = 0;
    const bool is_launched = launch();
    where = bodies_given_ == 1 ? last_ : std::nullopt;
    return is_launched;
  }

  // False, with nothing added, if that body is gone or its launch is full.
  bool repeat(const queued_body& body, const addresses<2>& shift) {
    queue& its = queues_[body.queue];
    return its.launches == body.launches_before && its.bodies.add_again(body.offset, body.blocks, shift);
  }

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
    if (are_few_) {
      ++bodies_given_;
      last_.reset();
      return launcher_.launch_staged(body);
    }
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
    size_t launches = 0;
  };

  bool run(queue& full) {
    ++full.launches;
    return full.start(launcher_, std::exchange(full.bodies, {}));
  }

  template <class Body>
  bool add(const Body& body, int shared_bytes, start_function start) {
    auto own =
        std::find_if(queues_.begin(), queues_.end(), [&](const queue& each) { return each.start == start; });
    if (own == queues_.end()) own = queues_.insert(own, {start, {}});
    const size_t size = static_cast<const char*>(body.end_of_use()) - reinterpret_cast<const char*>(&body);
    const auto is_added = [&] { return own->bodies.add(&body, size, body.blocks(), shared_bytes); };
    if (!is_added() && !(run(*own) && is_added())) return false;
    ++bodies_given_;
    last_ = {static_cast<size_t>(own - queues_.begin()), own->launches, own->bodies.entries.back().offset,
             body.blocks()};
    return true;
  }

  Launcher& launcher_;
  device_profile profile_;
  bool are_few_;
  std::vector<queue> queues_;
  int bodies_given_ = 0;
  std::optional<queued_body> last_;
};

}  // namespace wl::detail
