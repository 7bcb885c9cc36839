#pragma once

#include <cstddef>
#include <mutex>

#include "support/interrupt.h"

namespace wideload::cli {

/// A bar on standard error, if that is a terminal. It is erased with the object.
class Progress {
 public:
  explicit Progress(std::size_t total);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// May be called from any thread.
  void advance();

 private:
  void draw() const;
  void erase() const;

  std::mutex mutex_;
  std::size_t total_, done_ = 0;
  bool is_shown_;
  OnInterrupt on_interrupt_{[this] { erase(); }};
};

}  // namespace wideload::cli
