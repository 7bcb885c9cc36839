// Plans that took microseconds to find. Most programs ask for the same few again and again.
#pragma once

#include <algorithm>
#include <atomic>

#include "../config.cuh"

namespace wl::detail {

// All that a plan depends on, in up to `Most` numbers.
template <int Most>
class plan_key {
 public:
  template <class... Numbers>
  void add(Numbers... numbers) {
    ((numbers_[count_++] = static_cast<u64>(numbers)), ...);
  }

  bool operator==(const plan_key& other) const {
    return count_ == other.count_ && std::equal(numbers_, numbers_ + count_, other.numbers_);
  }

  u8 hash() const {
    u64 mixed = 0;
    for (int i = 0; i < count_; ++i) mixed = (mixed + numbers_[i]) * 0x9E3779B97F4A7C15;
    return static_cast<u8>(mixed >> 56);
  }

 private:
  u64 numbers_[Most] = {};
  int count_ = 0;
};

// What `make` gives, or gave for the same key. Each place that calls this keeps one plan for each hash, until
// the program ends. A thread takes the entry out while it uses it, so none ever waits for another.
template <int Most, class Make>
auto cached_plan(const plan_key<Most>& key, const Make& make) {
  struct entry {
    plan_key<Most> key;
    decltype(make()) plan;
  };
  static std::atomic<entry*> entries[256];
  std::atomic<entry*>& place = entries[key.hash()];
  entry* found = place.exchange(nullptr);
  if (found == nullptr || !(found->key == key)) {
    delete found;
    found = new entry{key, make()};
  }
  auto plan = found->plan;
  delete place.exchange(found);
  return plan;
}

}  // namespace wl::detail
