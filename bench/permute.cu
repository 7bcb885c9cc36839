// wl::copy on permutations of any rank: those of permutations.tsv, and random ones. WIDELOAD_SEED gives
// others.
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>
#include <random>
#include <sstream>
#include <wideload/device/copy.cuh>

#include "elementwise.cuh"

namespace bench {
namespace {

using wl::index_t;
using numbers = std::vector<index_t>;

struct permutation {
  int element;
  numbers shape;
  numbers order;
  numbers padding;  // Elements that a slice leaves out of each dimension of the source.
};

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
  numbers strides(rank);
  index_t source_bytes = p.element, bytes = p.element;
  for (int d = rank - 1; d >= 0; --d) {
    strides[d] = source_bytes;
    source_bytes *= p.shape[d] + (p.padding.empty() ? 0 : p.padding[d]);
    bytes *= p.shape[d];
  }
  const random_array<char> output(bytes), input(source_bytes);
  wl::dynamic_view dst(output.data(), p.element), src(input.data(), p.element);
  source_finder find{rank + 1, {}, {}};
  index_t packed = bytes;
  for (int d = 0; d < rank; ++d) {
    find.extents[d] = p.shape[p.order[d]];
    find.strides[d] = strides[p.order[d]];
    dst.append(find.extents[d], packed /= find.extents[d]);
    src.append(find.extents[d], find.strides[d]);
  }
  find.extents[rank] = p.element;
  find.strides[rank] = 1;

  const timer clock;
  const char *to = output.data(), *from = input.data();
  return check_and_time(clock, 2 * bytes, {{"wl::copy", [&] { check(wl::copy(dst, src, clock.stream())); }}},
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

// Of rank 2 to 12 and about 200 MB, with odd extents.
permutation random_permutation(std::mt19937& random, int element, bool is_sliced) {
  const int rank = std::uniform_int_distribution(2, 12)(random);
  permutation p{element, {}, numbers(rank), {}};
  double room = 2e8 / element;
  for (int left = rank; left > 0; --left) {
    const double fair = std::pow(room, 1.0 / left);
    const double spread = left == 1 ? 0 : std::min(1.0, std::log(fair) / 2);
    const double extent = fair * std::exp(spread * std::uniform_real_distribution(-1.0, 1.0)(random));
    p.shape.push_back(std::max<index_t>(static_cast<index_t>(extent) | 1, 3));
    room /= static_cast<double>(p.shape.back());
    if (is_sliced) p.padding.push_back(random() % rank < 2 ? 2 : 0);
  }
  std::shuffle(p.shape.begin(), p.shape.end(), random);
  std::iota(p.order.begin(), p.order.end(), 0);
  while (std::is_sorted(p.order.begin(), p.order.end())) std::shuffle(p.order.begin(), p.order.end(), random);
  return p;
}

const registration permutations([] {
  add_listed();
  std::mt19937 random(sweep_seed());
  for (int i = 0; i < 160; ++i) {
    const bool is_sliced = i >= 120;
    const permutation p = random_permutation(random, 1 << i % 4, is_sliced);
    const std::string name =
        std::to_string(p.element) + "B.rank" + std::to_string(p.shape.size()) + "." + std::to_string(i);
    add_sweep_case((is_sliced ? "sliced." : "random.") + name, [p] { return measure(p); });
  }
});

}  // namespace
}  // namespace bench
