// Several blocks share one signal and read it in pairs. With an odd length, every second signal starts 8 bytes off.
__global__ void signal_energy(double* energy, const double* signals, size_t count, size_t length, size_t blocks_each)
{
    size_t signal = blockIdx.x / blocks_each, part = blockIdx.x % blocks_each;
    if (signal >= count) return;
    const double2* pairs = reinterpret_cast<const double2*>(signals + signal * length);
    double sum = 0;
    for (size_t p = part * blockDim.x + threadIdx.x; 2 * p + 1 < length; p += blocks_each * blockDim.x) {
        double2 v = pairs[p]; // expect: unproven-alignment // expect: dropped-tail
        sum += v.x * v.x + v.y * v.y;
    }
    atomicAdd(energy + signal, sum);
}
