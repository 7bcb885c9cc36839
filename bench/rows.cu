// The examples' norms and softmax on rows of bfloat16, each beside a plain kernel. WIDELOAD_SEED gives the
// sweep other widths.
#include <cmath>
#include <cub/block/block_reduce.cuh>
#include <random>

#include "../examples/kernels/norms.cuh"
#include "../examples/kernels/softmax.cuh"
#include "elementwise.cuh"

namespace bench {
namespace {

using bf16 = __nv_bfloat16;

enum class job { rms_norm, with_residual, layer_norm, softmax, cross_entropy };

// A block, or for short rows a warp, reads its row again for each pass. With `Checks`, it flags what differs
// from `out`.
template <job Job, int Threads, bool Checks>
__global__ void plain_rows(bf16* out, const bf16* in, const bf16* weights, bf16* residual, const int* labels,
                           int width, int* flag) {
  const long long start = static_cast<long long>(blockIdx.x) * width;
  const auto x = [&](int i) -> float {
    return Job == job::with_residual ? residual[start + i] : in[start + i];
  };
  const auto joined = [&](auto of, auto operation, float own) {
    __shared__ typename cub::BlockReduce<float, Threads>::TempStorage storage;
    __shared__ float result;
    for (int i = threadIdx.x; i < width; i += Threads) own = operation(own, of(x(i)));
    own = cub::BlockReduce<float, Threads>(storage).Reduce(own, operation);
    if (threadIdx.x == 0) result = own;
    __syncthreads();
    own = result;
    __syncthreads();
    return own;
  };
  const auto sum = [&](auto of) { return joined(of, [](float a, float b) { return a + b; }, 0); };
  const auto same = [](float v) { return v; };
  constexpr bool is_norm = Job != job::softmax && Job != job::cross_entropy;

  for (int i = threadIdx.x; i < width && Job == job::with_residual && !Checks; i += Threads)
    residual[start + i] += in[start + i];
  float shift = 0;
  if (Job == job::layer_norm) shift = sum(same) / width;
  if (!is_norm) shift = joined(same, [](float a, float b) { return fmaxf(a, b); }, -INFINITY);
  const float scale =
      is_norm ? rsqrtf(sum([&](float v) { return (v - shift) * (v - shift); }) / width + example::epsilon)
              : 1 / sum([&](float v) { return __expf(v - shift); });
  for (int i = threadIdx.x; i < width; i += Threads) {
    float y = (is_norm ? (x(i) - shift) * static_cast<float>(weights[i]) : __expf(x(i) - shift)) * scale;
    if (Job == job::layer_norm) y += static_cast<float>(weights[i]);
    if (Job == job::cross_entropy && i == labels[blockIdx.x]) y -= 1;
    if (!Checks) out[start + i] = y;
    if (Checks && !(fabsf(y - static_cast<float>(out[start + i])) <= fabsf(y) / 100 + (is_norm ? 1e-3F : 0)))
      *flag = 1;
  }
}

template <job Job>
measurement measure_rows(int width, long long bytes_each) {
  const long long rows = bytes_each / sizeof(bf16) / width, size = rows * width;
  const random_array<bf16> input(size), output(size), weights(width),
      residual(Job == job::with_residual ? size : 1);
  const random_array<int> labels(rows), flag(1);
  const random_array<float> losses(rows);
  int* label = labels.data();
  for_each_index<<<blocks_for(rows), threads>>>(
      rows, [=] __device__(long long row) { label[row] = static_cast<int>(row * 7919 % width); });
  bf16 *out = output.data(), *in = input.data(), *w = weights.data();

  const timer clock;
  const auto ours = [&] {
    const auto run = [&](const auto& function) {
      check(wl::for_each_row<bf16>(rows, width, function, clock.stream()));
    };
    if constexpr (Job == job::layer_norm) {
      run(example::layer_norm<bf16>{out, in, w, w});
    } else if constexpr (Job == job::softmax) {
      run(example::softmax<bf16>{out, in});
    } else if constexpr (Job == job::cross_entropy) {
      check(example::launch_cross_entropy(losses.data(), out, label, rows, width, 2, clock.stream()));
    } else {
      run(example::rms_norm < bf16, Job == job::with_residual > {out, in, w, residual.data()});
    }
  };
  const auto plain = [&](auto kernel, int block, const bf16* from) {
    kernel<<<rows, block, 0, clock.stream()>>>(out, from, w, residual.data(), label, width, flag.data());
  };

  flag.clear();
  check(cudaMemcpy(out, in, size * sizeof(bf16), cudaMemcpyDefault));
  ours();
  plain(plain_rows<Job, 32, true>, 32, in);
  require_unflagged(flag, "wl::for_each_row");
  if constexpr (Job == job::cross_entropy) {
    // Away from the label, the gradient is a probability, and so tells the logarithm of the row's sum.
    const float* loss = losses.data();
    require_all(
        rows,
        [=] __device__(long long row) {
          const long long other = row * width + (label[row] + 1) % width;
          const float shift = static_cast<float>(in[other]) - logf(out[other]);
          return fabsf(shift - static_cast<float>(in[row * width + label[row]]) - loss[row]) < 0.02F;
        },
        "the loss");
  }
  const bf16* from = Job == job::cross_entropy ? out : in;
  const auto peer = [&] {
    width <= 1024 ? plain(plain_rows<Job, 32, false>, 32, from)
                  : plain(plain_rows<Job, 512, false>, 512, from);
  };
  return time_beside_copy(clock, size * sizeof(bf16) * (Job == job::with_residual ? 4 : 2),
                          {{"wl::for_each_row", ours}, {"plain C++", peer}});
}

template <job Job>
void add_widths(const std::string& name, std::initializer_list<int> widths) {
  for (const int width : widths)
    add_case("kernel." + name + "-" + std::to_string(width),
             [=] { return measure_rows<Job>(width, gibibyte / 2); });
  std::mt19937 random(sweep_seed() * 8 + static_cast<int>(Job));
  constexpr int count = 24;
  for (int i = 0; i < count && Job != job::cross_entropy; ++i) {
    const double place = (i + std::uniform_real_distribution()(random)) / count;
    const int width = static_cast<int>(16 * std::pow(200000.0 / 16, place));
    add_sweep_case("sweep.rows." + name + "." + std::to_string(width),
                   [=] { return measure_rows<Job>(width, gibibyte / 4); });
  }
}

const registration row_kernels([] {
  add_widths<job::rms_norm>("rms-norm", {64, 127, 2879, 4096});
  add_widths<job::with_residual>("residual-rms-norm", {2879});
  add_widths<job::layer_norm>("layer-norm", {1001, 2879});
  add_widths<job::softmax>("softmax", {127, 2879});
  add_widths<job::cross_entropy>("cross-entropy", {50257});
});

}  // namespace
}  // namespace bench
