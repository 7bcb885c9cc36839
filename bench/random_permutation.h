// Permutations of packed arrays and of their slices, as views.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <vector>
#include <wideload/dynamic_view.cuh>

namespace bench {

using wl::index_t;
using numbers = std::vector<index_t>;

struct permutation {
  int element;
  numbers shape;
  numbers order;
  numbers padding;  // Elements that a slice leaves out of each dimension of the source.

  // Of the packed destination.
  index_t bytes() const {
    return std::accumulate(shape.begin(), shape.end(), index_t{element}, std::multiplies());
  }

  // Of the source: its size in bytes, and then each dimension's stride.
  numbers size_and_strides() const {
    numbers found(shape.size() + 1, element);
    for (std::size_t d = shape.size(); d-- > 0;)
      found[d] = found[d + 1] * (shape[d] + (padding.empty() ? 0 : padding[d]));
    return found;
  }
};

struct permuted_views {
  wl::dynamic_view dst, src;

  permuted_views(const permutation& p, char* to, char* from) : dst(to, p.element), src(from, p.element) {
    const numbers source = p.size_and_strides();
    index_t packed = p.bytes();
    for (const index_t d : p.order) {
      dst.append(p.shape[d], packed /= p.shape[d]);
      src.append(p.shape[d], source[d + 1]);
    }
  }
};

// Of about 200 MB, with odd extents.
inline permutation random_permutation(std::mt19937& random, int rank, int element, bool is_sliced) {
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

}  // namespace bench
