#pragma once

#include <vector>

#include "ir/operation.h"

namespace wideload::analysis {

/// A hash table in one array, for the many short-lived tables that simulation makes. Adding moves entries.
template <class Mapped>
class ValueMap {
 public:
  /// Null if it is missing.
  const Mapped* find(Value key) const {
    if (entries_.empty()) return nullptr;
    const Entry& entry = entries_[place_of(key)];
    return entry.key == key ? &entry.mapped : nullptr;
  }

  /// Returns false, and changes nothing, if the key is there.
  bool add(Value key, const Mapped& mapped) {
    if (4 * count_ >= 3 * entries_.size()) grow();
    Entry& entry = entries_[place_of(key)];
    if (entry.key == key) return false;
    entry = {key, mapped};
    ++count_;
    return true;
  }

 private:
  struct Entry {
    Value key = no_value;
    Mapped mapped{};
  };

  // Values that are used together have nearby numbers, and so get nearby places.
  std::size_t place_of(Value key) const {
    const std::size_t mask = entries_.size() - 1;
    std::size_t at = key & mask;
    for (std::size_t step = 1; entries_[at].key != key && entries_[at].key != no_value; ++step)
      at = (at + step) & mask;
    return at;
  }

  void grow() {
    std::vector<Entry> old(std::max<std::size_t>(2 * entries_.size(), 16));
    old.swap(entries_);
    for (const Entry& entry : old) {
      if (entry.key != no_value) entries_[place_of(entry.key)] = entry;
    }
  }

  std::vector<Entry> entries_;
  std::size_t count_ = 0;
};

}  // namespace wideload::analysis
