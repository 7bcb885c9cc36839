// Negates a slice of an array. The launcher tests the length and then passes a pointer that starts anywhere.
#include <cstdint>

static __global__ void negate_wide(float* data, size_t packs)
{
    size_t p = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (p >= packs) return;
    float4 v = reinterpret_cast<float4*>(data)[p]; // expect: unproven-alignment, fails
    reinterpret_cast<float4*>(data)[p] = make_float4(-v.x, -v.y, -v.z, -v.w); // expect: unproven-alignment, fails
}

static __global__ void negate_plain(float* data, size_t count)
{
    size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count) data[i] = -data[i];
}

void negate_slice(float* array, size_t first, unsigned count)
{
    float* slice = array + first;
    if (count % 4 == 0)
        negate_wide<<<count / 1024 + 1, 256>>>(slice, count / 4); // expect: unproven-alignment, fails
    else
        negate_plain<<<count / 256 + 1, 256>>>(slice, count);
}
