// A product as the tensor-core kernels see it: sums(i, j) is the sum over d of left(i, d) * right(j, d).
//
// Either of A and B can be the left operand. Every matrix is a set of contiguous *lines*, and is *k-major* if
// they run along k.
#pragma once

#include "../launch/epilogue.cuh"

namespace wl::detail {

inline constexpr int half_bytes = 2;
inline constexpr int step_depth = 64;  // The part of k that a stage of shared memory holds.

// A tile with no more steps than this takes longer to write than to multiply.
inline constexpr int short_steps = 3;

// What lies from some element of a matrix on.
struct line_corner {
  u64 first;
  index_t pitch;
  int lines;
  int length;

  // How far a line starts into its chunk.
  WL_HOST_DEVICE u32 phase_of(u32 line) const {
    return (static_cast<u32>(first) + line * static_cast<u32>(pitch)) & (chunk_bytes - half_bytes);
  }
};

struct line_matrix {
  line_corner whole;
  index_t batch_pitch;
  byte_range whole_chunks;  // Those between its first byte and its last.
  bool is_k_major;
  bool is_aligned;

  line_matrix() = default;
  line_matrix(const product& p, const stored_matrix& x, bool k_major)
      : whole{x.data, x.ld * half_bytes, static_cast<int>(x.columns), static_cast<int>(x.rows)},
        batch_pitch(p.batches > 1 ? x.stride * half_bytes : 0),
        whole_chunks{(x.data + chunk_bytes - 1) & ~u64{chunk_bytes - 1}, p.end_of(x) & ~u64{chunk_bytes - 1}},
        is_k_major(k_major),
        is_aligned(p.is_aligned(x)) {}

  WL_HOST_DEVICE bool has_whole_chunk(u64 at) const {
    return at >= whole_chunks.begin && at < whole_chunks.end;
  }

  WL_HOST_DEVICE line_corner corner(u32 batch, int line, int element) const {
    return {whole.first + batch * batch_pitch + line * whole.pitch + index_t{element} * half_bytes,
            whole.pitch, whole.lines - line, whole.length - element};
  }

  // Every `period`th line from line `residue` on, each from the start of its chunk.
  line_matrix peeled(int residue, int period) const {
    const int phase = static_cast<int>(whole.phase_of(residue));
    line_matrix some = *this;
    some.whole = {whole.first + residue * whole.pitch - phase, whole.pitch * period,
                  static_cast<int>(divide_up(whole.lines - residue, period)),
                  whole.length + phase / half_bytes};
    return some;
  }

  // The first line of a pass. Their phases fall from pass to pass, and end at that of the matrix.
  int residue_of(int pass, int passes) const {
    int line = 0;
    while (static_cast<int>(whole.phase_of(line)) != (passes - 1 - pass) * chunk_bytes / passes) ++line;
    return line;
  }

  // For an operand.
  WL_HOST_DEVICE line_corner at_step(u32 batch, int row, int step) const {
    return is_k_major ? corner(batch, row, step * step_depth) : corner(batch, step * step_depth, row);
  }
};

// What a block computes in one go.
struct product_tile {
  u32 batch;
  u32 part;  // Which of the partial sums.
  int row;
  int column;
  int first_step;
  int steps;
  int residue;  // Where the left operand is peeled, the tile has rows residue + period * i, for i from `row`
                // on.
  int head;     // They start this many elements into a chunk, so the right operand is read from that much
                // earlier.
};

inline constexpr int longest_period = chunk_bytes / half_bytes;

// Lines this far apart have the same phase.
inline int period_of(const stored_matrix& x) {
  return longest_period / common_alignment(x.ld, longest_period);
}

// How a product is cut. A cluster of blocks takes neighbouring tiles of one column.
struct tiling {
  int rows;
  int columns;
  int cluster = 1;
  int splits = 1;
  bool a_is_left = false;
  // Past 1, an odd B is *peeled*: a tile takes only lines of one phase, which make an aligned matrix once k
  // is counted from the start of their chunks. A's lines must run across k, so that it can be read from any k
  // on.
  int period = 1;
  // Past 1, the right operand is odd and the lines of both run across k. A tile then makes this many
  // *passes*, each over the lines of one phase. Read from the start of their chunks, these put their sums a
  // few columns too far to the right, so the sums move left between passes. With chunks of four elements:
  //
  //   line 3, 7...   . . . a|b c d e      first pass
  //   line 2, 6...   . . a b|c d e f      after one move
  //   line 0, 4...   a b c d|e f g h      last pass; only a to e have had every line
  int passes = 1;

  // Where B is the left operand, tiles can overlap by a sector of C, so that none is written by two.
  bool overlaps = false;

  int useful_columns() const { return columns - (passes > 1 ? longest_period : 0); }
  int column_step() const { return useful_columns() - (overlaps ? sector_bytes / half_bytes : 0); }
  bool peels() const { return period > 1 || passes > 1; }

  // Of one pass.
  index_t steps(index_t k) const {
    return divide_up(divide_up(k, passes) + longest_period - longest_period / period, step_depth);
  }
};

class tiled_product {
 public:
  line_matrix left, right, c;
  int rows, columns, depth;
  bool c_is_transposed;  // Its lines run down the rows of the sums.
  float alpha, beta;
  u64 bias;  // One element for each place in a line of C, or 0.
  partial_sums partials;
  u32 cluster;
  int period_log2;
  int passes;
  bool overlaps;
  u32 run = 1;  // Tiles that a cluster takes one after another.

  tiled_product(const product& p, const tiling& cut, u64 its_bias, u64 workspace, int clusters)
      : left(p, p.a, p.a.transposed),
        right(p, p.b, !p.b.transposed),
        c(p, p.c, false),
        rows(static_cast<int>(p.m())),
        columns(static_cast<int>(p.n())),
        depth(p.reads_operands() ? static_cast<int>(p.k()) : 0),
        c_is_transposed(cut.a_is_left),
        alpha(p.reads_operands() ? p.alpha : 0),
        beta(p.beta),
        bias(its_bias),
        partials(partial_sums::shaped_for(p, cut.splits > 1 ? workspace : 0)),
        cluster(cut.cluster),
        period_log2(log2_of(cut.period)),
        passes(cut.passes),
        overlaps(cut.overlaps),
        tile_rows_(cut.rows),
        tile_columns_(cut.useful_columns()),
        column_step_(cut.column_step()),
        steps_(static_cast<int>(cut.steps(depth) / cut.splits)),
        longer_splits_(static_cast<int>(cut.steps(depth) % cut.splits)),
        splits_(cut.splits) {
    if (!cut.a_is_left) {
      std::swap(left, right);
      std::swap(rows, columns);
    }
    left.is_aligned |= cut.period > 1;
    const index_t down = divide_up(rows, index_t{cut.rows} * cut.cluster * cut.period) * cut.period,
                  across = divide_up(columns, column_step_);
    index_t height = divide_up(down, divide_up(down, band_tiles / cut.cluster));
    // Where writing sets the pace, the two parts of a sector must reach L2 before it evicts the first. So one
    // block writes both, as long as there are still rounds enough to even out.
    if (steps_ * passes <= short_steps && !c.is_aligned && !c_is_transposed) {
      height = 1;
      run = static_cast<u32>(
          std::clamp<index_t>(p.batches * down * across / (8 * index_t{clusters}), 1, across));
    }
    last_band_ = static_cast<u32>((down - 1) / height);
    heights_[0] = divisor(height);
    heights_[1] = divisor(down - last_band_ * height);
    band_ = divisor(height * across);
    matrix_ = divisor(down * across);
    count_ = static_cast<u32>(p.batches * cut.splits * down * across);
  }

  // Of clusters' tiles.
  WL_HOST_DEVICE u32 count() const { return count_; }

  // They are numbered down a band of rows and then across, so that those which run at once share operands in
  // L2. The last of a cluster may lie past the last row.
  WL_HOST_DEVICE product_tile tile(u32 number, u32 rank_in_cluster) const {
    u32 band = matrix_.split(number);
    u32 column = band_.split(band);
    const u32 row =
        band * heights_[0].value() + (band == last_band_ ? heights_[1] : heights_[0]).split(column);
    u32 batch = number;
    const int split = static_cast<int>(splits_.split(batch));
    const u32 residue = row & ((1 << period_log2) - 1);
    return {batch,
            number,
            static_cast<int>((row >> period_log2) * cluster + rank_in_cluster) * tile_rows_,
            static_cast<int>(column) * column_step_,
            split * steps_ + least(split, longer_splits_),
            steps_ + (split < longer_splits_ ? 1 : 0),
            static_cast<int>(residue),
            static_cast<int>(residue * left.whole.pitch % chunk_bytes / half_bytes)};
  }

  // In BLAS's terms, those of the tile's first element.
  WL_HOST_DEVICE int row_of_c(const product_tile& t) const { return c_is_transposed ? t.row : t.column; }
  WL_HOST_DEVICE int column_of_c(const product_tile& t) const {
    return c_is_transposed ? t.column : (t.row << period_log2) + t.residue;
  }

  WL_HOST_DEVICE line_corner corner_of_c(const product_tile& t) const {
    line_corner corner = c.corner(t.batch, column_of_c(t), row_of_c(t));
    corner.pitch <<= period_log2;
    corner.lines = ((corner.lines - 1) >> period_log2) + 1;
    if (c_is_transposed) corner.lines = least(corner.lines, tile_columns_);
    if (!c_is_transposed) corner.length = least(corner.length, tile_columns_);
    return corner;
  }

 private:
  static constexpr int band_tiles = 16;

  int tile_rows_;
  int tile_columns_;
  int column_step_;
  int steps_;
  int longer_splits_;  // They have one step more.
  divisor splits_, matrix_, band_;
  divisor heights_[2];  // Of a band, and of the last.
  u32 last_band_;
  u32 count_;
};

}  // namespace wl::detail
