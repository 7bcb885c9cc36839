// Ctrl-C is taken by a thread of its own, which stops the tools, removes the temporary files and ends the
// process. So no other code has to look for it, however long that code runs.
#pragma once

#include <functional>
#include <list>
#include <mutex>

namespace wideload {

/// Takes SIGINT, SIGTERM and SIGHUP. Call it before any other thread starts.
void catch_interrupts();

/// An interrupt waits while the lock is held. Once one has come, this never returns.
[[nodiscard]] std::unique_lock<std::recursive_mutex> hold_interrupts();

/// What an interrupt must undo while this object lives. The latest is undone first.
class OnInterrupt {
 public:
  explicit OnInterrupt(std::function<void()> undo);
  ~OnInterrupt();
  OnInterrupt(const OnInterrupt&) = delete;
  OnInterrupt& operator=(const OnInterrupt&) = delete;

 private:
  std::list<std::function<void()>>::iterator entry_;
};

}  // namespace wideload
