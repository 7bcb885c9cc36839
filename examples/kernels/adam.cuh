// One step of Adam on many tensors, which may start anywhere: four inputs and three outputs in one range.
#pragma once

#include <wideload/wideload.cuh>

namespace example {

// A block's part of a tensor.
struct adam_piece {
  float* values;
  const float* gradients;
  float* means;
  float* squares;
  int count;
};

struct adam_settings {
  float rate;  // With the corrections for bias.
  float decay = 0.9F;
  float square_decay = 0.999F;
  float epsilon = 1e-8F;
};

static __global__ void adam(const adam_piece* pieces, adam_settings s) {
  const adam_piece p = pieces[blockIdx.x];
  const auto values = wl::global(p.values), means = wl::global(p.means), squares = wl::global(p.squares);
  wl::transform_range(wl::block{}, wl::zip(values, means, squares),
                      wl::zip(values, wl::global(p.gradients), means, squares), p.count,
                      [&](float value, float gradient, float mean, float square) {
                        mean = s.decay * mean + (1 - s.decay) * gradient;
                        square = s.square_decay * square + (1 - s.square_decay) * gradient * gradient;
                        return wl::zip(value - s.rate * mean / (sqrtf(square) + s.epsilon), mean, square);
                      });
}

}  // namespace example
