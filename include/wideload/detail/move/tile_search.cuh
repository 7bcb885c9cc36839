// Finds the cheapest shape of tile for a layout.
//
// A shape follows from its whole dimensions: some of the destination's first, and some of the lead input's.
// The rest is arithmetic. More whole dimensions pay only where the two sides want the same one, so there are
// few shapes to try: three or four for a usual layout.
#pragma once

#include "cost.cuh"

namespace wl::detail {

template <int Inputs>
class tile_search {
  static constexpr int operands = 1 + Inputs;

 public:
  struct candidate {
    tile_shape shape;
    segment_shape segments[Inputs];
    float total = INFINITY;  // Of its cost. It stays so where no tile fits the layout.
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
    // Small layouts get small tiles, so that every multiprocessor has several.
    const index_t share =
        layout.elements() * bytes / 2 / (index_t{profile.multiprocessors} * profile.tiles_per_multiprocessor);
    budget_ = std::max<index_t>(
        2 * std::min(std::max(share, profile.least_tile_bytes), profile.tile_bytes) / bytes, 1);
  }

  candidate best() const {
    candidate found;
    const chain& order = orders_[lead_];
    index_t item = 1;
    for (int first = 0; first <= dense_ && item <= most_whole(); ++first) {
      dimension_set whole = (1U << first) - 1;
      index_t elements = item;
      for (int next = 0; elements <= most_whole(); ++next) {
        while (next < order.rank && contains(whole, order.dimensions[next])) ++next;
        if (first < dense_ && contains(whole, first)) break;  // A later `first` gives this shape.
        candidate trial;
        assign_roles(trial.shape, whole, first, next);
        do {
          if (fit(trial, budget_) && trial.total < found.total) found = trial;
        } while (take_later_dimension(trial.shape));
        if (next == order.rank) break;
        whole |= 1U << order.dimensions[next];
        elements *= extent(order.dimensions[next]);
      }
      if (first < dense_) item *= extent(first);
    }
    if (found.total == INFINITY) return found;
    const auto improves_at = [&](float scale) {
      candidate resized = found;
      const bool is_better = fit(resized, static_cast<index_t>(static_cast<float>(budget_) * scale)) &&
                             resized.total < found.total;
      if (is_better) found = resized;
      return is_better;
    };
    constexpr float smaller = 0.41F, larger = 1.5F;
    improves_at(improves_at(smaller) ? smaller * smaller : larger);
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

  // Where the line has taken the input's next dimension, a later one can give the tile more lines, which
  // share its tables.
  bool take_later_dimension(tile_shape& shape) const {
    if (shape.across.rank > 0) return false;
    for (const int d : orders_[lead_]) {
      if (contains(shape.whole() | shape.along.set, d)) continue;
      shape.across.append(d, extent(d));
      return true;
    }
    return false;
  }

  // Sizes the tile and costs it. Gaps in an input may make it too large for shared memory; then it shrinks.
  bool fit(candidate& trial, index_t budget) const {
    tile_shape& shape = trial.shape;
    if (shape.line_length() * size_ < chunk_bytes) return false;
    shared_space space;
    for (;; budget = budget * most_shared_bytes / space.bytes * 7 / 8) {
      size_tile(shape, budget);
      space = {};
      staged_input unused;
      for (int i = 0; i < Inputs; ++i) {
        trial.segments[i] = segments_of(layout_, shape, i + 1, orders_[i]);
        space.take_for(unused, trial.segments[i], shape, output_.lanes);
      }
      space.take(output_.is_buffered ? shape.lines() * buffer_pitch(shape.window * size_) : 0, group_bytes);
      space.take(shape.lines() * index_t{sizeof(u64)});
      if (space.bytes <= most_shared_bytes) break;
      if (budget <= std::max(budget_ / 16, shape.item.extent * shape.fixed.extent)) return false;
    }
    trial.total = tile_cost(layout_, shape, trial.segments, space.bytes, profile_).total(profile_);
    return true;
  }

  // The count nearest to `wanted` that cuts `extent` into even parts, each a multiple of `unit`.
  static index_t even_part(index_t extent, index_t wanted, index_t unit) {
    wanted = std::max((wanted + unit / 2) / unit, index_t{1}) * unit;
    return round_up(divide_up(extent, std::max<index_t>((extent + wanted * 3 / 4) / wanted, 1)), unit);
  }

  // The fewest steps of `bytes` that keep an alignment which `start_bits` have, if that is no more than
  // `most`.
  static index_t aligning_steps(index_t bytes, u64 start_bits, index_t most) {
    const int each = common_alignment(bytes, group_bytes);
    int alignment = common_alignment(start_bits, group_bytes);
    while (alignment > each * most) alignment /= 2;
    return alignment < sector_bytes ? 1 : std::max(alignment / each, 1);
  }

  // A tile of E elements with windows of W has E / W lines, and segments in proportion to W. Each has a cost,
  // so the best W is a square root.
  void size_tile(tile_shape& shape, index_t budget) const {
    const index_t item_bytes = shape.item.extent * size_;
    const u64 line_bits = layout_.origin[0] | line_start_bits(layout_, shape);
    const index_t across_stride = std::abs(first_stride(layout_, shape.across, lead_ + 1));
    u64 segment_bits = layout_.origin[lead_ + 1];
    for (int d = 0; d < layout_.rank; ++d) {
      if (std::abs(stride(d, lead_)) > across_stride && !contains(shape.across.set, d))
        segment_bits |= stride(d, lead_);
    }

    const int halo_bytes =
        line_bits % sector_bytes == 0
            ? 0
            : greatest_phase(layout_.origin[0], line_start_bits(layout_, shape), sector_bytes);
    const float halo_cost =
        static_cast<float>(halo_bytes + (group_bytes % item_bytes == 0 ? 0 : item_bytes)) /
        2;  // It comes from L2.
    const float plain_cost = (line_bits | item_bytes) % sector_bytes == 0 ? 0 : profile_.shared_sector_cost;
    const bool cuts_at_sectors = !output_.is_buffered && halo_cost <= plain_cost;

    const float per_line =
        run_cost(profile_.line_cost, profile_.odd_line_cost, line_bits) + std::min(halo_cost, plain_cost);
    const float per_segment = profile_.segment_weight;
    const index_t room = std::max<index_t>(budget / shape.fixed.extent, 1);
    const float square = static_cast<float>(room) * per_line * static_cast<float>(across_stride) /
                         (per_segment * static_cast<float>(layout_.element_bytes[lead_ + 1]));
    const index_t ideal =
        std::clamp(static_cast<index_t>(std::sqrt(square)), shape.item.extent, shape.line_length());

    const index_t wanted = std::max<index_t>(room / ideal, 1);
    const index_t unit = aligning_steps(across_stride, segment_bits, wanted);
    shape.ranged = std::min(even_part(shape.across.extent, wanted, unit), shape.across.extent);
    size_window(shape, room / shape.ranged, cuts_at_sectors ? halo_bytes / size_ : -1, line_bits);
  }

  // With a negative `halo`, windows are cut between items.
  void size_window(tile_shape& shape, index_t wanted, index_t halo, u64 line_bits) const {
    const index_t item = shape.item.extent;
    shape.halo = 0;
    if (shape.line_length() <= wanted + wanted / 4) {
      shape.window = shape.line_length();
    } else if (halo >= 0) {
      shape.halo = halo;
      shape.window = even_part(shape.line_length() + halo, wanted, group_bytes / size_);
    } else {
      const index_t items = std::max(wanted / item, divide_up(output_.lanes, item));
      shape.window =
          item * even_part(shape.along.extent, items, aligning_steps(item * size_, line_bits, items));
      shape.window = std::max(shape.window, round_up(output_.lanes, item));
    }
    const index_t straddled = shape.window % item == 0 ? 0 : item - 1;
    shape.items = std::min(divide_up(shape.window + shape.halo + straddled, item), shape.along.extent);
  }

  const strided_layout<operands>& layout_;
  tile_output output_;
  const device_profile& profile_;
  int size_;
  int dense_ = 0;  // The destination's first dimensions, as far as it has no gaps.
  chain orders_[Inputs];
  int lead_ = 0;  // The input that leaves the destination's order soonest.
  index_t budget_;
};

}  // namespace wl::detail
