// Seeded gathers, scatters and batches, against a loop over every byte. The CPU and the GPU run the same
// ones.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <utility>

#include "copy_case.h"
#include "wideload/dynamic_view.cuh"

namespace support {

// A gather or a scatter along dimension 0 of a copy's two sides. The side that is not indexed has `count`
// rows.
template <class Index>
struct lookup_case {
  copy_case sides;
  bool is_scatter;
  std::vector<Index> indices;
  bytes source;
  bytes before;

  lookup_case(case_generator& random, index_t most_bytes)
      : sides(random.one_in(3) ? along_later_axis(random, most_bytes) : random.next(most_bytes)),
        is_scatter(random.one_in(2)) {
    const index_t rows = sides.extents[0];
    indices.resize(rows);
    std::iota(indices.begin(), indices.end(), 0);
    for (Index& index : indices) std::swap(index, indices[random.between(0, rows - 1)]);
    indices.resize(random.between(1, rows));
    for (Index& index : indices) {
      if (!is_scatter && random.one_in(4)) index = indices[0];
      if (std::is_signed_v<Index> && static_cast<index_t>(index) > rows / 2)
        index -= static_cast<Index>(rows);
    }
    source = random.noise(sides.src.phase + sides.span(sides.src));
    before = random.noise(sides.dst.phase + sides.span(sides.dst));
  }

  auto dst(unsigned char* memory) const {
    return part(sides.view(sides.dst, memory + sides.dst.phase), is_scatter);
  }
  auto src(const unsigned char* memory) const {
    return part(sides.view(sides.src, memory + sides.src.phase), !is_scatter);
  }

  bytes expected() const {
    bytes result = before;
    copy_case row = sides;
    row.extents[0] = 1;
    const auto start = [&](const copy_side& side, index_t at) {
      return side.phase + sides.origin(side) - row.origin(side) + at * side.strides[0];
    };
    for (index_t i = 0; i < static_cast<index_t>(indices.size()); ++i) {
      const index_t named = (static_cast<index_t>(indices[i]) + sides.extents[0]) % sides.extents[0];
      row.reference(&result[start(sides.dst, is_scatter ? named : i)],
                    &source[start(sides.src, is_scatter ? i : named)]);
    }
    return result;
  }

 private:
  // In memory, the dimensions are planes, rows, the indexed one, and a short run.
  static copy_case along_later_axis(case_generator& random, index_t most_bytes) {
    const index_t element = index_t{1} << random.between(0, 3),
                  run = random.one_in(2) ? 1 : random.between(1, 9);
    const index_t rows = random.between(8, 40), planes = random.between(1, 2);
    const index_t indexed = random.between(2, 2 + 4 * most_bytes / (rows * run * element));
    copy_case c;
    c.extents[0] = indexed, c.extents[1] = planes, c.extents[2] = rows, c.extents[3] = run;
    c.extents[case_rank - 1] = element;
    for (copy_side* side : {&c.dst, &c.src}) {
      const index_t step = side == &c.src && random.one_in(4) ? -run * element : run * element;
      const index_t pitch = (indexed * run + random.between(0, 1) * random.between(0, 40)) * element;
      *side = {{step, (rows + random.between(0, 1)) * pitch, pitch, element}, random.between(0, 3) * element};
      side->strides[case_rank - 1] = 1;
    }
    return c;
  }

  template <class View>
  View part(const View& whole, bool is_indexed) const {
    return is_indexed ? whole : whole.template slice<0>(0, static_cast<index_t>(indices.size()));
  }
};

// Copies from one allocation to another: unrelated ones, and strips that lie side by side.
struct batch_case {
  bytes source;
  bytes before;

  batch_case(case_generator& random, int count, index_t most_bytes) {
    while (static_cast<int>(copies_.size()) < count) {
      random.one_in(2) ? add_strips(random, count - static_cast<int>(copies_.size()), most_bytes)
                       : add_one(random.next(most_bytes));
    }
    source = random.noise(source_bytes_);
    before = random.noise(dst_bytes_);
  }

  // Copies of two shapes in turns, at the phases that `phase_step` leads to.
  batch_case(case_generator& random, int count, index_t most_bytes, index_t phase_step) {
    copy_case shapes[2];
    for (copy_case& c : shapes) {
      do c = random.next(most_bytes);
      while (std::max(c.span(c.dst), c.span(c.src)) > 4 * most_bytes);
    }
    for (int i = 0; i < count; ++i) {
      copy_case& shape = shapes[i % 2];
      shape.dst.phase = (shape.dst.phase + phase_step) % 32;
      if (i % 5 == 0) shape.src.phase = (shape.src.phase + phase_step) % 32;
      add_one(shape);
    }
    source = random.noise(source_bytes_);
    before = random.noise(dst_bytes_);
  }

  // A concatenation alone, of up to `most` pieces.
  static batch_case of_strips(case_generator& random, int most, index_t most_bytes) {
    batch_case c;
    c.add_strips(random, most, most_bytes);
    c.source = random.noise(c.source_bytes_);
    c.before = random.noise(c.dst_bytes_);
    return c;
  }

  // Images with a border of one value, in the order of their addresses.
  static batch_case of_padding(case_generator& random, index_t most_bytes) {
    const index_t element = index_t{1} << random.between(0, 3);
    const index_t height = random.between(2, 30), width = random.between(1, 30);
    const index_t top = random.between(1, 2), left = random.between(1, 3), right = random.between(1, 3);
    const index_t pitch = left + width + right, plane = (top + height + 1) * pitch;
    const index_t planes = random.between(100, 100 + most_bytes / (plane * element));
    batch_case c;
    const auto add = [&](index_t row, index_t rows, index_t column, index_t columns, index_t moves) {
      copy_case part;
      part.extents[0] = planes, part.extents[1] = rows, part.extents[2] = columns,
      part.extents[case_rank - 1] = element;
      part.dst = {{plane * element, pitch * element, element}, (row * pitch + column) * element};
      part.src = {{moves * rows * columns * element, moves * columns * element, moves * element}, 0};
      part.dst.strides[case_rank - 1] = part.src.strides[case_rank - 1] = 1;
      place(part, part.src, c.source_bytes_);
      c.copies_.push_back(part);
    };
    add(0, top, 0, pitch, 0);
    add(top, height, 0, left, 0);
    add(top, height, left, width, 1);
    add(top, height, left + width, right, 0);
    add(top + height, 1, 0, pitch, 0);
    c.source = random.noise(c.source_bytes_);
    c.before = random.noise(planes * plane * element);
    return c;
  }

  auto pairs(unsigned char* dst, const unsigned char* src) const {
    std::vector<std::pair<wl::dynamic_view, wl::dynamic_view>> all;
    all.reserve(copies_.size());
    for (const copy_case& c : copies_)
      all.emplace_back(c.view(c.dst, dst + c.dst.phase), c.view(c.src, src + c.src.phase));
    return all;
  }

  bytes expected() const {
    bytes result = before;
    for (const copy_case& c : copies_) c.reference(&result[c.dst.phase], &source[c.src.phase]);
    return result;
  }

 private:
  batch_case() = default;

  static void place(const copy_case& c, copy_side& side, index_t& used) {
    side.phase += (used + 31) / 32 * 32;
    used = side.phase + c.span(side);
  }

  void add_one(copy_case c) {
    place(c, c.dst, dst_bytes_);
    place(c, c.src, source_bytes_);
    copies_.push_back(c);
  }

  // Dimensions: planes, rows, columns, and last the bytes of an element.
  void add_strips(case_generator& random, int most, index_t most_bytes) {
    const index_t element = index_t{1} << random.between(0, 4);
    std::vector<index_t> widths(random.between(1, most));
    const index_t widest = index_t{1} << random.between(0, 8);
    for (index_t& width : widths) width = random.between(1, widest);
    const index_t row_bytes = std::accumulate(widths.begin(), widths.end(), index_t{0}) * element;
    const index_t planes = random.one_in(2) ? 1 : 3;
    const index_t rows = random.between(2, 2 + most_bytes / (widest * element * planes));
    const index_t pitch = row_bytes + (random.one_in(2) ? 0 : random.between(1, 40) * element);
    const index_t plane_pitch = (rows + random.between(0, 1)) * pitch;
    index_t at = (dst_bytes_ + 15) / 16 * 16 + random.between(0, 3) * element;
    dst_bytes_ = at + (planes - 1) * plane_pitch + (rows - 1) * pitch + row_bytes;
    const bool some_have_gaps = random.one_in(2);
    for (const index_t width : widths) {
      copy_case c;
      const index_t step = some_have_gaps && random.one_in(4) ? random.between(-2, 2) * element : element;
      const index_t direction = random.one_in(8) ? random.between(-1, 0) : 1;
      const index_t source_pitch = direction * (width * std::abs(step) + random.between(0, 2) * element);
      const index_t source_plane = (rows + (random.one_in(3) ? 2 : 0)) * source_pitch;
      c.extents[0] = planes, c.extents[1] = rows, c.extents[2] = width, c.extents[case_rank - 1] = element;
      c.dst = {{plane_pitch, pitch, element}, at};
      c.src = {{source_plane, source_pitch, step}, 0};
      c.dst.strides[case_rank - 1] = c.src.strides[case_rank - 1] = 1;
      place(c, c.src, source_bytes_);
      copies_.push_back(c);
      at += width * element;
    }
  }

  std::vector<copy_case> copies_;
  index_t source_bytes_ = 0;
  index_t dst_bytes_ = 0;
};

}  // namespace support
