// Adds two stacks of rows. The packs of 16 bytes fit a 32-bit count, but the offset in elements is four times that and wraps.
// options: --assume rows=70000 --assume packs_per_row=16384
#include <cstddef>

__global__ void add_rows(float* sum, const float* term, unsigned rows, unsigned packs_per_row)
{
    unsigned row = blockIdx.x;
    if (row >= rows) return;
    size_t start = row * packs_per_row * 4;
    for (size_t p = threadIdx.x; p < packs_per_row; p += blockDim.x) {
        float4 a = reinterpret_cast<const float4*>(sum + start)[p]; // expect: index-overflow, fails
        float4 b = reinterpret_cast<const float4*>(term + start)[p]; // expect: index-overflow, fails
        reinterpret_cast<float4*>(sum + start)[p] = make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
    }
}
