// Each form of quantity that a baseline has to hold.
struct matrix {
  float* data;
  int rows, pitch;
};

__device__ void put(float* to) { *reinterpret_cast<float4*>(to) = {}; }

__global__ void polynomial(float* p, int a, int b, int c) { put(p + (a * b + c)); }
__global__ void field(matrix m) { put(m.data + blockIdx.x * m.pitch); }
__global__ void loaded(float* p, const int* at) { put(p + at[blockIdx.x]); }
__global__ void quotient(float* p, int n, int parts) { put(p + blockIdx.x * (n / parts)); }
__global__ void least(float* p, int a, int b) { put(p + blockIdx.x * min(a, b)); }
__global__ void difference(float* p, int a, int b) { put(p + (a - 3 * b + 2)); }
__global__ void deep(float* p, int a, int b, int c, int d) { put(p + ((a / b + c) / d + a) / c); }

// These have requirements that version 1 did not know.
__global__ void whole_vectors(float* p, int n) {
  if (threadIdx.x < n / 4) put(p + 4 * threadIdx.x);
}
__global__ void last_vector(float* sums, const float* p, int n) {
  if (4 * threadIdx.x >= n) return;
  const float4 v = reinterpret_cast<const float4*>(p)[threadIdx.x];
  sums[threadIdx.x] = v.x + v.y + v.z + v.w;
}
__global__ void bounded(float* p, unsigned at) {
  __shared__ float table[32];
  table[threadIdx.x % 32] = *p;
  __syncthreads();
  *p = table[at];
}
