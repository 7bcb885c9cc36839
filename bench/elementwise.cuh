// What the cases of records, ranges and transforms share: typed random arrays, and the check before timing.
#pragma once

#include <cuda_bf16.h>

#include <type_traits>

#include "harness.cuh"

namespace bench {

inline constexpr long long gibibyte = 1LL << 30;
inline constexpr int threads = 256;

inline unsigned blocks_for(long long count) { return static_cast<unsigned>((count + threads - 1) / threads); }

template <class Function>
__global__ void for_each_index(long long count, Function function) {
  const long long index = static_cast<long long>(blockIdx.x) * threads + threadIdx.x;
  if (index < count) function(index);
}

// Random bfloat16 are between 1 and 2 in size, as the floats are.
template <class T>
class random_array {
 public:
  explicit random_array(long long size) : memory_(random_buffer(size * sizeof(T))), size_(size) {
    if constexpr (std::is_same_v<T, __nv_bfloat16>) {
      for_each_index<<<blocks_for(size), threads>>>(size, fix_exponent{memory_.get()});
    }
  }

  T* data() const { return reinterpret_cast<T*>(memory_.get()); }
  void clear() const { check(cudaMemset(data(), 0, size_ * sizeof(T))); }

  struct fix_exponent {
    char* bytes;
    __device__ void operator()(long long i) const {
      unsigned short& bits = reinterpret_cast<unsigned short*>(bytes)[i];
      bits = (bits & 0x807F) | 0x3F80;
    }
  };

 private:
  buffer memory_;
  long long size_;
};

template <class Predicate>
struct flag_unless {
  Predicate is_right;
  int* flag;
  __device__ void operator()(long long i) const {
    if (!is_right(i)) *flag = 1;
  }
};

inline void require_unflagged(const random_array<int>& flag, const std::string& name) {
  check(cudaGetLastError());
  int is_wrong = 0;
  check(cudaMemcpy(&is_wrong, flag.data(), sizeof(int), cudaMemcpyDeviceToHost));
  if (is_wrong != 0) throw std::runtime_error(name + " gave a wrong result");
}

// Throws unless `is_right(i)` holds, on the GPU, for every i below `count`.
template <class Predicate>
void require_all(long long count, Predicate is_right, const std::string& name) {
  const random_array<int> flag(1);
  flag.clear();
  for_each_index<<<blocks_for(count), threads>>>(count, flag_unless<Predicate>{is_right, flag.data()});
  require_unflagged(flag, name);
}

// The copy reads and writes `bytes` in all.
inline measurement time_beside_copy(const timer& clock, long long bytes,
                                    const std::vector<contender>& contenders) {
  const random_array<char> to(bytes / 2), from(bytes / 2);
  return clock.bandwidth(static_cast<double>(bytes), limit(to.data(), from.data(), bytes / 2, clock.stream()),
                         contenders);
}

// The same, once each contender has left an output that is right.
template <class Output, class Predicate>
measurement check_and_time(const timer& clock, long long bytes, const std::vector<contender>& contenders,
                           const random_array<Output>& output, long long count, Predicate is_right) {
  for (const contender& each : contenders) {
    output.clear();
    each.call();
    require_all(count, is_right, each.name);
  }
  return time_beside_copy(clock, bytes, contenders);
}

}  // namespace bench
