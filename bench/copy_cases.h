// The copies that are timed. Each is a matrix, with strides and offsets in bytes.
#pragma once

#include <cmath>
#include <string>
#include <vector>

namespace bench {

struct placement {
  long long row_stride;
  long long column_stride;
  long long offset = 0;
};

struct copy_case {
  std::string name;
  int element;  // Bytes.
  long long rows;
  long long columns;
  placement dst;
  placement src;

  long long bytes() const { return rows * columns * element; }
  long long reach(const placement& side) const {
    return side.offset + (rows - 1) * side.row_stride + (columns - 1) * side.column_stride + element;
  }
};

inline constexpr long long kib = 1024;
inline constexpr long long mib = kib * kib;
inline constexpr long long gib = kib * mib;

inline copy_case range(const std::string& name, long long bytes, int dst_offset, int src_offset) {
  return {name, 1, 1, bytes, {bytes, 1, dst_offset}, {bytes, 1, src_offset}};
}

inline copy_case pitched(const std::string& name, long long bytes, int element, long long row_bytes,
                         long long src_pitch, long long dst_pitch, int src_offset = 0) {
  return {name,
          element,
          (bytes + row_bytes - 1) / row_bytes,
          row_bytes / element,
          {dst_pitch, element},
          {src_pitch, element, src_offset}};
}

// Of a packed source with these extents.
inline copy_case transposed(const std::string& name, int element, long long rows, long long columns) {
  return {name, element, columns, rows, {rows * element, element}, {element, columns * element}};
}

// The counts of rows are odd, so that the destination's rows are no better aligned than the source's.
inline std::vector<copy_case> headline_cases() {
  return {
      range("copy.offset", gib, 6, 1),
      pitched("copy.pitch", gib, 4, 16384, 16384, 16640),
      pitched("copy.pitch-odd-source", gib, 1, 5763, 5763, 6144),
      pitched("copy.pitch-odd-destination", gib, 1, 5763, 6144, 5763),
      pitched("copy.pitch-short", gib, 4, 508, 516, 508),
      pitched("copy.slice-bf16", gib, 2, 4097 * 2, 4099 * 2, 4097 * 2, 2),
      pitched("copy.xyz-of-xyzw", gib, 4, 12, 16, 12),
      transposed("copy.transpose-u8", 1, gib / 4099 | 1, 4099),
      transposed("copy.transpose-bf16", 2, gib / 2 / 4099 | 1, 4099),
      transposed("copy.transpose-f32", 4, 16383, 16383),
      transposed("copy.planar-u8", 1, gib / 3 | 1, 3),
      range("copy.small", 64 * kib, 0, 0),
  };
}

inline std::vector<copy_case> size_sweep() {
  std::vector<copy_case> cases;
  for (long long bytes = 4 * kib; bytes <= 4 * gib; bytes *= 4) {
    const std::string size =
        bytes < mib ? std::to_string(bytes / kib) + "KiB" : std::to_string(bytes / mib) + "MiB";
    const auto side = static_cast<long long>(std::sqrt(bytes / 4));
    cases.push_back(range("size.aligned." + size, bytes, 0, 0));
    cases.push_back(range("size.offset." + size, bytes, 6, 1));
    cases.push_back(pitched("size.pitch-short." + size, bytes, 4, 508, 516, 508));
    cases.push_back(pitched("size.xyz-of-xyzw." + size, bytes, 4, 12, 16, 12));
    cases.push_back(transposed("size.transpose-f32-even." + size, 4, side, side));
    cases.push_back(transposed("size.transpose-f32-odd." + size, 4, side - 1, side - 1));
  }
  return cases;
}

// Rows with a gap of one element are packed and unpacked; rows far apart are packed. Peers get the widest
// element that divides the row.
inline std::vector<copy_case> width_sweep() {
  std::vector<copy_case> cases;
  for (const int row :
       {1, 2, 3, 4, 5, 8, 12, 13, 16, 24, 31, 32, 48, 63, 64, 100, 127, 128, 255, 256, 1001, 4096}) {
    const int element = std::min(row & -row, 16);
    const std::string width = std::to_string(row);
    cases.push_back(pitched("width.pack." + width, 256 * mib, element, row, row + element, row));
    cases.push_back(pitched("width.unpack." + width, 256 * mib, element, row, row, row + element));
    cases.push_back(pitched("width.sparse." + width, gib / (row + 256) * row, element, row, row + 256, row));
  }
  return cases;
}

inline std::vector<copy_case> transpose_sweep() {
  std::vector<copy_case> cases;
  for (const int element : {1, 2, 4, 8, 16}) {
    for (const int side : {2, 3, 4, 16, 33, 64, 200, 4096}) {
      const std::string name = std::to_string(element) + "B." + std::to_string(side);
      const long long other = 256 * mib / element / side;
      cases.push_back(transposed("transpose.columns." + name, element, other, side));
      cases.push_back(transposed("transpose.rows." + name, element, side, other));
    }
    for (const int columns : {201, 257, 1025, 4099, 8191, 16383, 65535}) {
      const std::string name = std::to_string(element) + "B." + std::to_string(columns);
      cases.push_back(transposed("transpose.odd." + name, element, gib / element / columns | 1, columns));
    }
  }
  return cases;
}

}  // namespace bench
