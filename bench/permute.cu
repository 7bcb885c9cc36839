// wl::copy on permutations of any rank: those of permutations.tsv, and random ones. WIDELOAD_SEED gives
// others.
#include <iterator>
#include <map>
#include <random>
#include <sstream>
#include <wideload/device/copy.cuh>

#include "elementwise.cuh"
#include "random_permutation.h"

namespace bench {
namespace {

// The source's offset of each byte of the packed destination.
struct source_finder {
  int rank;
  index_t extents[wl::dynamic_view::max_rank + 1];
  index_t strides[wl::dynamic_view::max_rank + 1];

  __device__ index_t operator()(index_t byte) const {
    index_t offset = 0;
    for (int d = rank - 1; d >= 0; byte /= extents[d--]) offset += byte % extents[d] * strides[d];
    return offset;
  }
};

measurement measure(const permutation& p) {
  const int rank = static_cast<int>(p.shape.size());
  const index_t bytes = p.bytes();
  const random_array<char> output(bytes), input(p.size_and_strides().front());
  const permuted_views views(p, output.data(), input.data());
  source_finder find{rank + 1, {}, {}};
  for (int d = 0; d < rank; ++d) {
    find.extents[d] = views.src.extent(d);
    find.strides[d] = views.src.byte_stride(d);
  }
  find.extents[rank] = p.element;
  find.strides[rank] = 1;

  const timer clock;
  const char *to = output.data(), *from = input.data();
  return check_and_time(clock, 2 * bytes,
                        {{"wl::copy", [&] { check(wl::copy(views.dst, views.src, clock.stream())); }}},
                        output, bytes, [=] __device__(long long i) { return to[i] == from[find(i)]; });
}

numbers numbers_in(std::istream& row) {
  std::string field;
  std::getline(row, field, '\t');
  std::istringstream text(field);
  return {std::istream_iterator<index_t>(text), {}};
}

void add_listed() {
  const std::map<std::string, int> sizes = {
      {"uint8", 1}, {"int16", 2}, {"bfloat16", 2}, {"float32", 4}, {"float64", 8}};
  std::istringstream table(
#include "permutations.inc"
  );
  for (std::string line, name, type; std::getline(table, line);) {
    if (line[0] == '#') continue;
    std::istringstream row(line);
    std::getline(std::getline(row, name, '\t'), type, '\t');
    const permutation p{sizes.at(type), numbers_in(row), numbers_in(row), {}};
    add_sweep_case(name, [p] { return measure(p); });
  }
}

const registration permutations([] {
  add_listed();
  std::mt19937 random(sweep_seed());
  for (int i = 0; i < 160; ++i) {
    const bool is_sliced = i >= 120;
    const int rank = std::uniform_int_distribution(2, 12)(random);
    const permutation p = random_permutation(random, rank, 1 << i % 4, is_sliced);
    const std::string name =
        std::to_string(p.element) + "B.rank" + std::to_string(p.shape.size()) + "." + std::to_string(i);
    add_sweep_case((is_sliced ? "sliced." : "random.") + name, [p] { return measure(p); });
  }
});

}  // namespace
}  // namespace bench
