// Finds the cheapest shape of tile for a layout.
//
// A shape follows from its whole dimensions: some of the destination's first, and some of the lead input's.
// The rest is arithmetic. More whole dimensions pay only where the two sides want the same one, so there are
// few shapes to try: three or four for a usual layout.
#pragma once

#include "tile_sizes.cuh"

namespace wl::detail {

template <int Inputs>
class tile_search {
  static constexpr int operands = 1 + Inputs;

 public:
  struct candidate {
    tile_shape shape;
    segment_shape segments[Inputs];
    line_cut cut = line_cut::nowhere;
    float total = INFINITY;  // Of its cost.
  };

  tile_search(const strided_layout<operands>& layout, tile_output output, const device_profile& profile)
      : layout_(layout), output_(output), profile_(profile), size_(layout.element_bytes[0]) {
    for (index_t run = size_; dense_ < layout.rank && layout.dimensions[dense_].stride[0] == run; ++dense_) {
      run *= layout.dimensions[dense_].extent;
    }
    int bytes = size_;
    for (int i = 0; i < Inputs; ++i) {
      orders_[i] = by_density(layout, i + 1);
      bytes += layout.element_bytes[i + 1];
      if (run_in_step(i) < run_in_step(lead_)) lead_ = i;
    }
    bytes_ = bytes_moved(layout, Inputs);
    // Small layouts get small tiles, so that every multiprocessor has several.
    const index_t share =
        layout.elements() * bytes / 2 / (index_t{profile.multiprocessors} * profile.tiles_per_multiprocessor);
    budget_ = std::max<index_t>(
        2 * std::min(std::max(share, profile.least_tile_bytes), profile.tile_bytes) / bytes, 1);
  }

  // Its total is infinite where no tile fits the layout.
  candidate best() const {
    candidate found;
    index_t item = 1;
    for (int first = 0; first <= dense_ && item <= most_whole(); ++first) {
      try_items(first, item, found);
      if (first < dense_) item *= extent(first);
    }
    if (found.total == INFINITY) return found;
    const tile_sizer sizer(layout_, found.shape, lead_ + 1, profile_);
    const auto improves_at = [&](float scale) {
      candidate resized = found;
      const bool is_better = fit(resized, sizer, static_cast<index_t>(static_cast<float>(budget_) * scale)) &&
                             resized.total < found.total;
      if (is_better) found = resized;
      return is_better;
    };
    constexpr float smaller = 0.41F, larger = 1.5F;
    if (!improves_at(smaller)) {
      improves_at(larger);
    } else if (static_cast<float>(budget_) * smaller * smaller >= block_threads) {  // Or threads would idle.
      improves_at(smaller * smaller);
    }
    return found;
  }

 private:
  index_t extent(int d) const { return layout_.dimensions[d].extent; }
  index_t stride(int d, int input) const { return layout_.dimensions[d].stride[input + 1]; }
  index_t most_whole() const { return 2 * budget_; }

  // The elements for which an input keeps to the destination's order. One that never leaves it, but for
  // repeating itself, needs no tile.
  index_t run_in_step(int input) const {
    index_t run = 1;
    int next = 0;
    for (int d = 0; d < layout_.rank; run *= extent(d++)) {
      if (stride(d, input) != 0 && orders_[input].dimensions[next++] != d) break;
    }
    return run;
  }

  // Whether `d` can join a chain without breaking the segments that run along it.
  bool continues(const chain& flattened, int d, const index_t (&spans)[Inputs]) const {
    for (int i = 0; i < Inputs && flattened.rank > 0; ++i) {
      const index_t first = stride(flattened.dimensions[0], i);
      if (is_near(first, spans[i]) && stride(d, i) != first * flattened.extent) return false;
    }
    return true;
  }

  // The two chains grow in turns, until each meets a dimension that is taken.
  void assign_roles(tile_shape& shape, dimension_set whole, int next_in_dst, int next_in_lead) const {
    const chain& order = orders_[lead_];
    for (int d = 0; d < next_in_dst; ++d) shape.item.append(d, extent(d));
    for (const int d : order) {
      if (contains(whole & ~shape.item.set, d)) shape.fixed.append(d, extent(d));
    }
    index_t spans[Inputs];
    for (int i = 0; i < Inputs; ++i) {
      spans[i] = layout_.element_bytes[i + 1];
      for (const int d : orders_[i]) {
        if (!contains(whole, d) || !is_near(stride(d, i), spans[i])) break;
        spans[i] += (extent(d) - 1) * std::abs(stride(d, i));
      }
    }
    for (;;) {
      const dimension_set taken = whole | shape.along.set | shape.across.set;
      const auto is_open = [&](const chain& to, int d) {
        return !contains(taken, d) && continues(to, d, spans);
      };
      const bool line_grows = next_in_dst < dense_ && is_open(shape.along, next_in_dst);
      const bool segment_grows =
          next_in_lead < order.rank && is_open(shape.across, order.dimensions[next_in_lead]);
      if (!line_grows && !segment_grows) return;
      constexpr index_t line_preference = 16;  // A line's two ends cost far more than a segment's.
      const index_t line = shape.line_length() * size_, segment = spans[lead_] * shape.across.extent;
      const bool line_first =
          shape.along.rank == 0 || (shape.across.rank > 0 && line < segment * line_preference);
      const bool to_line = line_grows && (line_first || !segment_grows);
      const int d = to_line ? next_in_dst++ : order.dimensions[next_in_lead++];
      (to_line ? shape.along : shape.across).append(d, extent(d));
    }
  }

  // Where the line has taken the input's next dimension and the tile has room, a later one can give it more
  // lines, which share its tables.
  bool take_later_dimension(tile_shape& shape) const {
    if (shape.across.rank > 0 && 2 * shape.line_length() * shape.fixed.extent * shape.across.extent > budget_)
      return false;
    for (const int d : orders_[lead_]) {
      if (contains(shape.whole() | shape.along.set | shape.across.set, d)) continue;
      for (const int filled : shape.across) shape.fixed.append(filled, extent(filled));
      shape.across = {};
      shape.across.append(d, extent(d));
      return true;
    }
    return false;
  }

  // The shapes whose item is the destination's `first` dimensions, of so many elements.
  void try_items(int first, index_t elements, candidate& best) const {
    const chain& order = orders_[lead_];
    dimension_set whole = (1U << first) - 1;
    for (int next = 0; elements <= most_whole(); ++next) {
      while (next < order.rank && contains(whole, order.dimensions[next])) ++next;
      if (first < dense_ && contains(whole, first)) return;  // A longer item gives this shape.
      candidate trial;
      assign_roles(trial.shape, whole, first, next);
      do {
        try_cuts(trial, best);
      } while (take_later_dimension(trial.shape));
      if (next == order.rank) return;
      whole |= 1U << order.dimensions[next];
      elements *= extent(order.dimensions[next]);
    }
  }

  void try_cuts(candidate& trial, candidate& best) const {
    if (trial.shape.line_length() * size_ < chunk_bytes) return;
    const tile_sizer sizer(layout_, trial.shape, lead_ + 1, profile_);
    trial.shape.window = 0;
    for (const line_cut cut : {line_cut::at_sectors, line_cut::between_items, line_cut::nowhere}) {
      // The results in a buffer have no halo.
      const bool is_tried = output_.is_buffered ? cut == line_cut::between_items
                                                : sizer.is_worth_trying(cut, trial.shape, budget_);
      if (!is_tried) continue;
      trial.cut = cut;
      if (fit(trial, sizer, budget_) && trial.total < best.total) best = trial;
    }
  }

  // Sizes the tile and costs it. Gaps in an input may make it too large for shared memory; then it shrinks.
  bool fit(candidate& trial, const tile_sizer& sizer, index_t budget) const {
    tile_shape& shape = trial.shape;
    shared_space space;
    for (;; budget = budget * most_shared_bytes / space.bytes * 7 / 8) {
      sizer.resize(shape, budget, trial.cut);
      space = {};
      staged_input unused;
      for (int i = 0; i < Inputs; ++i) {
        trial.segments[i] = segments_of(layout_, shape, i + 1, orders_[i]);
        space.take_for(unused, trial.segments[i], shape, output_.lanes);
      }
      space.take(output_.is_buffered ? shape.lines() * buffer_pitch(shape.window * size_) : 0, group_bytes);
      space.take(shape.lines() * index_t{sizeof(line_entry<Inputs>)});
      if (space.bytes <= most_shared_bytes) break;
      if (budget <= std::max(budget_ / 16, shape.item.extent * shape.fixed.extent)) return false;
    }
    trial.total = tile_cost(layout_, shape, trial.segments, space.bytes, profile_).total(bytes_, profile_);
    return true;
  }

  const strided_layout<operands>& layout_;
  tile_output output_;
  const device_profile& profile_;
  int size_;
  int dense_ = 0;  // The destination's first dimensions, as far as it has no gaps.
  chain orders_[Inputs];
  int lead_ = 0;  // The input that leaves the destination's order soonest.
  index_t budget_;
  float bytes_;
};

}  // namespace wl::detail
