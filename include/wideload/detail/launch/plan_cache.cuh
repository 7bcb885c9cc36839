// Plans that took microseconds to find. Most programs ask for the same few again and again.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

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

  const u64* begin() const { return numbers_; }
  const u64* end() const { return numbers_ + count_; }

  u8 hash() const {
    u64 mixed = 0;
    for (const u64 number : *this) mixed = (mixed + number) * 0x9E3779B97F4A7C15;
    return static_cast<u8>(mixed >> 56);
  }

 private:
  u64 numbers_[Most];
  int count_ = 0;
};

// What `make` gives, or gave for the same key. Each place that calls this keeps one plan for each hash.
template <int Most, class Make>
auto cached_plan(const plan_key<Most>& key, const Make& make) {
  struct entry {
    std::vector<u64> key;
    decltype(make()) plan;
  };
  struct table {
    std::mutex mutex;
    std::unique_ptr<entry> entries[256];
  };
  static auto* const known = new table;  // Never destroyed, since other threads may outlive main.
  const std::lock_guard<std::mutex> lock(known->mutex);
  std::unique_ptr<entry>& found = known->entries[key.hash()];
  if (found == nullptr || !std::equal(key.begin(), key.end(), found->key.begin(), found->key.end()))
    found.reset(new entry{{key.begin(), key.end()}, make()});
  return found->plan;
}

}  // namespace wl::detail
