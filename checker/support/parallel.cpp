#include "support/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace wideload {

void in_parallel(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work) {
  // A CI job is often allowed fewer processors than its machine has.
  cpu_set_t allowed;
  if (threads == 0) threads = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers(std::min<std::size_t>(threads, count));
  for (std::jthread& worker : workers) {
    worker = std::jthread([&] {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    });
  }
}

}  // namespace wideload
