// How much of its lines and of its across index a tile takes, once its dimensions have their roles.
//
// A tile of E elements with windows of W has E / W lines, and segments and places in proportion to W. Each of
// them has a cost, so the best W is a square root: with 15,000 halves, about 100, in 150 lines.
#pragma once

#include "tile_cost.cuh"

namespace wl::detail {

// Where one window of a line ends and the next starts.
enum class line_cut { at_sectors, between_items, nowhere };

class tile_sizer {
 public:
  // `lead` is the operand whose segments count.
  template <int Operands>
  tile_sizer(const strided_layout<Operands>& layout, const tile_shape& roles, int lead,
             const device_profile& profile)
      : profile_(profile),
        size_(layout.element_bytes[0]),
        item_bytes_(roles.item.extent * size_),
        line_bits_(layout.origin[0] | line_start_bits(layout, roles)),
        halo_bytes_(greatest_phase(layout.origin[0], line_start_bits(layout, roles), sector_bytes)),
        across_stride_(std::abs(first_stride(layout, roles.across, lead))),
        segment_bits_(layout.origin[lead]) {
    for (int d = 0; d < layout.rank; ++d) {
      const index_t stride = layout.dimensions[d].stride[lead];
      if (std::abs(stride) > across_stride_ && !contains(roles.across.set, d)) segment_bits_ |= stride;
    }
    per_window_element_ = profile.place_weight + profile.segment_weight *
                                                     static_cast<float>(layout.element_bytes[lead]) /
                                                     static_cast<float>(greatest<index_t>(across_stride_, 1));
  }

  // Whether a tile of `budget` elements could be at its best with that cut.
  bool is_worth_trying(line_cut cut, const tile_shape& shape, index_t budget) const {
    switch (cut) {
      case line_cut::at_sectors:
        return !items_fill_sectors();
      case line_cut::between_items:
        return items_fill_sectors() || item_bytes_ > 2 * sector_bytes;
      default:
        return shape.window < shape.line_length() && shape.line_length() * shape.fixed.extent <= budget / 2;
    }
  }

  void resize(tile_shape& shape, index_t budget, line_cut cut) const {
    const index_t room = greatest<index_t>(budget / shape.fixed.extent, 1);
    index_t ideal = shape.line_length();
    if (cut != line_cut::nowhere) {
      const auto root =
          static_cast<index_t>(sqrtf(static_cast<float>(room) * per_line(cut) / per_window_element_));
      const index_t shortest = cut == line_cut::at_sectors ? group_bytes / size_ : 1;
      ideal = least(greatest(root, greatest(shape.item.extent, shortest)), ideal);
    }
    const index_t lines = greatest<index_t>(room / ideal, 1);
    shape.ranged =
        even_part(shape.across.extent, lines, aligning_steps(across_stride_, segment_bits_, lines));
    shape.ranged = least(shape.ranged, shape.across.extent);
    size_window(shape, cut == line_cut::nowhere ? ideal : room / shape.ranged, cut);
  }

 private:
  bool items_fill_sectors() const { return (line_bits_ | item_bytes_) % sector_bytes == 0; }

  float per_line(line_cut cut) const {
    if (cut == line_cut::between_items)
      return profile_.line_weight + (items_fill_sectors() ? 0 : profile_.shared_sector_cost);
    const index_t read_twice = halo_bytes_ + (is_power_of_two(item_bytes_) ? 0 : item_bytes_);
    return profile_.line_weight + static_cast<float>(read_twice) / 2;  // It comes from L2.
  }

  void size_window(tile_shape& shape, index_t wanted, line_cut cut) const {
    const index_t item = shape.item.extent;
    shape.halo = 0;
    if (shape.line_length() <= wanted + wanted / 4) {
      shape.window = shape.line_length();
      shape.items = shape.along.extent;
    } else if (cut == line_cut::at_sectors) {
      shape.halo = halo_bytes_ / size_;
      shape.window = even_part(shape.line_length() + shape.halo, wanted, group_bytes / size_);
      const index_t straddled = shape.window % item == 0 ? 0 : item - 1;
      shape.items = least(divide_up(shape.window + shape.halo + straddled, item), shape.along.extent);
    } else {
      const index_t items = greatest<index_t>(wanted / item, 1);
      shape.items =
          least(even_part(shape.along.extent, items, aligning_steps(item_bytes_, line_bits_, items)),
                shape.along.extent);
      shape.window = item * shape.items;
    }
  }

  // The multiple of `unit` nearest to `wanted` that cuts `extent` into even parts. `unit` is a power of two.
  static index_t even_part(index_t extent, index_t wanted, index_t unit) {
    wanted = greatest((wanted + unit / 2) & -unit, unit);
    const index_t parts = greatest<index_t>((extent + wanted * 3 / 4) / wanted, 1);
    const index_t even = align_up(divide_up(extent, parts), unit);
    // Rounding may have added a unit that the tile has no room for.
    return even * 2 > wanted * 3 ? wanted : even;
  }

  // The fewest steps of `bytes` that keep an alignment which `start_bits` have, if that is no more than
  // `most`.
  static index_t aligning_steps(index_t bytes, u64 start_bits, index_t most) {
    const int each = common_alignment(bytes, dram_piece_bytes);
    const int kept = common_alignment(start_bits, dram_piece_bytes);
    index_t steps = 1;
    while (steps * each < kept && steps * 2 <= most) steps *= 2;
    return steps * each < sector_bytes ? 1 : steps;
  }

  const device_profile& profile_;
  int size_;
  index_t item_bytes_;
  u64 line_bits_;
  int halo_bytes_;
  index_t across_stride_;
  u64 segment_bits_;
  float per_window_element_;
};

}  // namespace wl::detail
