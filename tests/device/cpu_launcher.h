// Runs the bodies of the library's kernels on the CPU, a thread at a time.
#pragma once

#include <gtest/gtest.h>
#include <stdlib.h>

#include <map>
#include <memory>
#include <typeindex>
#include <vector>

#include "wideload/detail/launch/body.cuh"
#include "wideload/detail/launch/profile.cuh"

namespace support {

// Starts at a multiple of 32 and ends exactly at its last byte.
inline auto exact_copy(const std::vector<unsigned char>& contents) {
  void* memory = nullptr;
  if (posix_memalign(&memory, 32, contents.size()) != 0) throw std::bad_alloc();
  memcpy(memory, contents.data(), contents.size());
  return std::unique_ptr<unsigned char, void (*)(void*)>(static_cast<unsigned char*>(memory), free);
}

template <int Threads>
struct cpu_block {
  unsigned number;
  const void* memory;

  wl::detail::address shared() const { return wl::detail::address_in<wl::space::shared>(memory); }
  template <class Step>
  void each_thread(const Step& step) const {
    for (unsigned thread = 0; thread < Threads; ++thread) step(thread);
  }
  void sync() const {}
};

struct cpu_launcher {
  wl::detail::device_profile card;
  std::map<std::type_index, int> launches;
  int staged_launches = 0;

  const wl::detail::device_profile& profile() const { return card; }

  template <class Body>
  bool launch(const Body& body) {
    ++launches[typeid(Body)];
    for (unsigned block = 0; block < body.blocks(); ++block) {
      for (unsigned thread = 0; thread < wl::detail::block_threads; ++thread) body(block, thread);
    }
    return true;
  }

  template <class Body>
  bool launch_staged(const Body& body) {
    ++launches[typeid(Body)];
    ++staged_launches;
    EXPECT_LE(body.shared_bytes(), 48 * 1024);
    for (unsigned block = 0; block < body.blocks(); ++block) {
      const auto memory = exact_copy(std::vector<unsigned char>(body.shared_bytes(), 0xCD));
      body(cpu_block<Body::threads>{block, memory.get()});
    }
    return true;
  }
};

}  // namespace support
