// Chooses a tile's swizzles, so that a warp's gather takes few passes through shared memory.
//
// A formula serves elements of two bytes and more. Single bytes take so many loads that four passes for each
// are as slow as DRAM, so for them each swizzle is tried on a sample.
#pragma once

#include "tile_places.cuh"

namespace wl::detail {

// Some loads of a tile's first warp, from an input of bytes.
class gather_sample {
 public:
  explicit gather_sample(const located_tile<1>& t) {
    u32 line_place = 0, first = 0;
    for (u32 lane = 0; lane < warp_threads; ++lane, first += chunk_bytes) {
      if (lane % lanes_per_line == 0) {
        u32 along = lane / lanes_per_line;
        const auto line = t.line_at(t.plan.lines.split(along));
        line_place = t.plan.inputs[0].data + t.place_of_line<0>(line).shared;
        first = along * group_bytes + (0 - t.start_of(line)) % sector_bytes;
      }
      const auto place_of = [&](u32 element) { return line_place + t.place_of_element<0>(first + element); };
      const bool swaps = takes_second_half_first(place_of(0), lane);
      for (u32 load = 0; load < loads; ++load) {
        const u32 element = load * 5;
        places_[0][load][lane] = place_of(element);
        places_[1][load][lane] = swaps ? place_of(element + chunk_bytes / 2) : places_[0][load][lane];
      }
    }
  }

  // For a load, on average. Lanes that read one word share it.
  float passes(swizzle banks, bool swaps_halves) const {
    int total = 0;
    for (const u32(&load)[warp_threads] : places_[swaps_halves ? 1 : 0]) {
      u32 last_word[warp_threads] = {};
      u8 words[warp_threads] = {}, most = 0;
      for (const u32 place : load) {
        const u32 word = banks(place) / 4 + warp_threads, bank = word % warp_threads;
        words[bank] += last_word[bank] != word ? 1 : 0;
        last_word[bank] = word;
        most = greatest(most, words[bank]);
      }
      total += most;
    }
    return static_cast<float>(total) / loads;
  }

 private:
  static constexpr u32 loads = 2;
  u32 places_[2][loads][warp_threads];
};

inline void try_swizzles(tile_plan<1>& plan, const gather_sample& sample) {
  constexpr float few_enough = 2, swap_cost = 0.3F;
  float fewest = sample.passes(plan.inputs[0].banks, false);
  for (u32 shift = swizzle::least_shift - 1; shift <= swizzle::most_shift && fewest > few_enough; ++shift) {
    const swizzle banks = shift < swizzle::least_shift ? swizzle() : swizzle(shift);
    for (const bool swaps : {false, true}) {
      const float passes = sample.passes(banks, swaps) + (swaps ? swap_cost : 0);
      if (passes >= fewest) continue;
      fewest = passes;
      plan.inputs[0].banks = banks;
      plan.swaps_halves = swaps;
    }
  }
}

template <int Inputs, size_t... I>
void choose_swizzles(tile_plan<Inputs>& plan, const int (&element_bytes)[1 + Inputs], int lanes,
                     std::index_sequence<I...>) {
  located_tile<Inputs> t{plan};
  t.locate(0);
  const auto from_places = [](u32 first, u32 second, u32 ninth) {
    return swizzle_for(static_cast<int>(second - first), static_cast<int>(ninth - first));
  };
  ((plan.inputs[I].banks =
        from_places(t.template place_of_element<I>(0), t.template place_of_element<I>(lanes),
                    t.template place_of_element<I>(8 * lanes))),
   ...);
  plan.buffer_banks = swizzle_for(element_bytes[0], 8 * element_bytes[0]);
  if constexpr (Inputs == 1) {
    if (lanes == chunk_bytes && element_bytes[1] == 1) try_swizzles(plan, gather_sample(t));
  }
}

}  // namespace wl::detail
