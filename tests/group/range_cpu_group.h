// A group whose threads run one after another on the CPU.
#pragma once

namespace support {

struct cpu_group {
  int own_rank;
  int threads;

  int rank() const { return own_rank; }
  int size() const { return threads; }
};

// One that counts in another type.
template <class Integer>
struct group_counting_in {
  cpu_group group;

  Integer rank() const { return static_cast<Integer>(group.rank()); }
  Integer size() const { return static_cast<Integer>(group.size()); }
};

template <class Work>
void run_group(int threads, const Work& work) {
  for (int rank = 0; rank < threads; ++rank) work(cpu_group{rank, threads});
}

}  // namespace support
