// Whether a kernel would write a byte twice, or write a byte that it reads. Two bytes coincide when a sum of
// strides, each taken a bounded number of times, reaches a distance, so both questions are one equation.
#pragma once

#include <algorithm>
#include <numeric>

#include "strided.cuh"

namespace wl::detail {

enum class overlap { no, yes, undecided };

// Can sum(stride * x) be `target`, with every x from 0 to its `most`?
class stride_equation {
 public:
  void add(index_t stride, index_t most) {
    if (stride == 0 || most == 0) return;
    term* same = std::find_if(terms_, terms_ + size_, [&](const term& t) { return t.stride == stride; });
    if (same == terms_ + size_) terms_[size_++] = {stride, 0};
    same->most += most;
  }

  overlap reaches(index_t target) {
    // The problem is NP-hard. Slices and permutations of real arrays take a few steps, not this many.
    int steps_left = 1 << 20;
    return search(size_, target, steps_left);
  }

 private:
  static constexpr int most_terms = 2 * max_rank + 1;

  struct term {
    index_t stride;
    index_t most;
  };

  struct progression {
    index_t first;
    index_t step;
    index_t count;
  };

  static index_t product_modulo(index_t a, index_t b, index_t modulus) {
    index_t product = 0;
    for (; b > 0; b /= 2, a = a * 2 % modulus) {
      if (b % 2 != 0) product = (product + a) % modulus;
    }
    return product;
  }

  static index_t inverse_modulo(index_t a, index_t modulus) {
    index_t inverse = 1;
    index_t next = 0;
    for (index_t b = modulus; b != 0;) {
      inverse -= a / b * next;
      a %= b;
      std::swap(inverse, next);
      std::swap(a, b);
    }
    return (inverse % modulus + modulus) % modulus;
  }

  // The values of one x that leave the other terms a target within their reach and divisible by their gcd.
  progression candidates(int which, int open, index_t target) const {
    const term& chosen = terms_[which];
    index_t reach = 0;
    index_t modulus = 0;
    for (int i = 0; i < open; ++i) {
      if (i == which) continue;
      reach += terms_[i].stride * terms_[i].most;
      modulus = std::gcd(modulus, terms_[i].stride);
    }
    if (modulus == 0) modulus = 1;
    const index_t common = std::gcd(modulus, chosen.stride);
    if (target % common != 0) return {0, 1, 0};
    const index_t step = modulus / common;
    const index_t residue =
        product_modulo(target / common % step, inverse_modulo(chosen.stride / common, step), step);
    const index_t least = target > reach ? (target - reach - 1) / chosen.stride + 1 : 0;
    const index_t most = std::min(chosen.most, target / chosen.stride);
    const index_t first = least + ((residue - least) % step + step) % step;
    return {first, step, first > most ? 0 : (most - first) / step + 1};
  }

  // Branches on the term with the fewest candidates, among the first `open`. It moves behind them.
  overlap search(int open, index_t target, int& steps_left) {
    if (target <= 0 || open == 0) return target == 0 ? overlap::yes : overlap::no;
    steps_left -= 1 + size_ * size_ / 256;  // A step with many terms takes longer.
    if (steps_left < 0) return overlap::undecided;
    int chosen = -1;
    progression fewest{};
    for (int i = 0; i < open; ++i) {
      const progression values = candidates(i, open, target);
      if (values.count == 0) return overlap::no;
      if (chosen < 0 || values.count < fewest.count) {
        chosen = i;
        fewest = values;
      }
    }
    std::swap(terms_[chosen], terms_[open - 1]);
    for (index_t k = 0; k < fewest.count; ++k) {
      const index_t rest = target - (fewest.first + k * fewest.step) * terms_[open - 1].stride;
      const overlap answer = search(open - 1, rest, steps_left);
      if (answer != overlap::no) return answer;
    }
    return overlap::no;
  }

  term terms_[most_terms];
  int size_ = 0;
};

// For a simplified layout. Two indices that collide have a last dimension in which they differ; try each.
template <int Operands>
overlap destination_overlaps_itself(const strided_layout<Operands>& layout) {
  index_t reach = layout.element_bytes[0] - 1;
  stride_equation differences;  // Of the dimensions so far, from -reach to reach, shifted up by reach.
  differences.add(1, 2 * reach);
  for (const auto& d : layout) {
    if (d.extent > 1 && d.stride[0] <= reach) {
      stride_equation collision = differences;
      collision.add(d.stride[0], d.extent - 2);
      const overlap answer = collision.reaches(reach - d.stride[0]);
      if (answer != overlap::no) return answer;
    }
    differences.add(d.stride[0], 2 * (d.extent - 1));
    reach += d.stride[0] * (d.extent - 1);
  }
  return overlap::no;
}

// The destination of `layout` against an operand of `other`. Counts up from the first byte of the one and
// down from the last byte of the other.
template <int Operands, int OtherOperands>
overlap destination_overlaps(const strided_layout<Operands>& layout,
                             const strided_layout<OtherOperands>& other, int operand) {
  const byte_range written = layout.range(0);
  const byte_range read = other.range(operand);
  if (written.end <= read.begin || read.end <= written.begin) return overlap::no;
  stride_equation meeting;
  meeting.add(1, layout.element_bytes[0] + other.element_bytes[operand] - 2);
  for (const auto& d : layout) meeting.add(std::abs(d.stride[0]), d.extent - 1);
  for (const auto& d : other) meeting.add(std::abs(d.stride[operand]), d.extent - 1);
  return meeting.reaches(static_cast<index_t>(read.end - 1 - written.begin));
}

}  // namespace wl::detail
