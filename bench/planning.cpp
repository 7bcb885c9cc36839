// The host's time to plan a permutation, when it is new and when it comes again. It needs no GPU.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <vector>
#include <wideload/detail/move/copy.cuh>

#include "random_permutation.h"

namespace {

using namespace wl::detail;

struct idle_launcher {
  device_profile card;
  u64 blocks = 0;  // So that no plan is optimised away.

  const device_profile& profile() const { return card; }
  template <class Body>
  bool launch(const Body& body) {
    blocks += body.blocks();
    return true;
  }
  template <class Body>
  bool launch_staged(const Body& body) {
    return launch(body);
  }
};

// The least of several rounds, each of which plans every layout `repeats` times in a row.
double microseconds_each(const std::vector<bench::permuted_views>& copies, int repeats) {
  idle_launcher launcher;
  std::chrono::duration<double, std::micro> least = std::chrono::hours(1);
  for (int round = 0; round < 20; ++round) {
    launcher.card.device = round;  // Plans are kept for each device.
    const auto start = std::chrono::steady_clock::now();
    for (const bench::permuted_views& copy : copies) {
      for (int i = 0; i < repeats; ++i) launch_copy(request_copy(copy.dst, copy.src).layout, launcher);
    }
    least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
  }
  return launcher.blocks == 0 ? 0 : least.count() / static_cast<double>(copies.size() * repeats);
}

}  // namespace

int main() {
  std::mt19937 random(1);
  std::puts("rank\tnew\tagain");
  for (const int rank : {2, 3, 4, 8, 12}) {
    std::vector<bench::permuted_views> copies;
    for (int i = 0; i < 200; ++i) {
      // Nothing is read or written there.
      auto* const memory = reinterpret_cast<char*>(u64{1} << 40);  // NOLINT(performance-no-int-to-ptr)
      copies.emplace_back(bench::random_permutation(random, rank, 1 << i % 4, false), memory,
                          memory + (u64{1} << 40));
    }
    std::printf("%d\t%.2f\t%.2f\n", rank, microseconds_each(copies, 1), microseconds_each(copies, 100));
  }
}
