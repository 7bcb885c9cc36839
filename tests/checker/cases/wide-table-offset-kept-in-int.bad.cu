// Looks rows up in a large table. The offset is computed in 64 bits and then stored in an int.
#include <cstdint>

__global__ void look_up(float* out, const float* table, const int64_t* keys, int64_t table_rows, int64_t width)
{
    int64_t key = keys[blockIdx.x];
    if (key < 0 || key >= table_rows) return;
    for (int64_t column = threadIdx.x; column < width; column += blockDim.x) {
        int at = key * width + column;
        out[blockIdx.x * width + column] = table[at]; // expect: index-overflow
    }
}
