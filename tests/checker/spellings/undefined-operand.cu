#pragma nv_diag_suppress used_before_set, set_but_not_used

__global__ void accumulator_declared_write_only(float* y, float a) {
  float sum = y[threadIdx.x];
  asm("fma.rn.f32 %0, %1, %1, %0;" : "=f"(sum) : "f"(a));  // expect: warning undefined-operand
  y[threadIdx.x] = sum;
}
__global__ void accumulator_declared_right(float* y, float a) {
  float sum = y[threadIdx.x];
  asm("fma.rn.f32 %0, %1, %1, %0;" : "+f"(sum) : "f"(a));
  y[threadIdx.x] = sum;
}
__global__ void write_only_in_a_loop(int* y, int n) {
  int sum = 0;
#pragma unroll 1
  for (int i = 0; i == 0 || i < n; ++i)
    asm volatile("mad.lo.s32 %0, %1, %1, %0;" : "=r"(sum) : "r"(i));  // expect: warning undefined-operand
  y[threadIdx.x] = sum;
}
__global__ void accumulator_never_cleared(float* y, int n) {
  float sum;
#pragma unroll 1
  for (int i = 0; i < n; ++i)
    asm("add.f32 %0, %0, %1;"
        : "+f"(sum)
        : "f"(y[32 * i + threadIdx.x]));  // expect: warning undefined-operand
  y[threadIdx.x] = sum;
}
__global__ void write_only_fragment(uint2* y, unsigned a, unsigned b) {
  uint2 c{};
  asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %2}, {%3}, {%0, %1};"
      : "=r"(c.x), "=r"(c.y)
      : "r"(a), "r"(b));  // expect: warning undefined-operand
  y[threadIdx.x] = c;
}
__global__ void fragment_with_spare_rows(unsigned* y, unsigned a, unsigned b) {
  unsigned c = 0, spare, unused;
  asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3}, {%4}, {%0, %1};"
      : "+r"(c), "+r"(unused)
      : "r"(a), "r"(spare), "r"(b));
  y[threadIdx.x] = c;
}
__global__ void operands_swapped(int* y, int a) {
  int b;
  asm("{ .reg .s32 t; add.s32 t, %0, 1; mul.lo.s32 %0, t, %1; }"
      : "=r"(b)
      : "r"(a));  // expect: warning undefined-operand
  y[threadIdx.x] = b;
}
__global__ void temporary_read_first(int* y, int a) {
  int b;
  asm("{ .reg .s32 t; add.s32 %0, t, %1; mov.s32 t, 1; }"
      : "=r"(b)
      : "r"(a));  // expect: warning undefined-operand
  y[threadIdx.x] = b;
}
__global__ void temporary_shared_by_statements(int* y, int a) {
  int b;
  asm volatile(".reg .s32 kept; mov.s32 kept, %0;" ::"r"(a));
  asm volatile("add.s32 %0, kept, 1;" : "=r"(b));
  y[threadIdx.x] = b;
}
__global__ void predicate_never_set(int* y) {
  asm("{ .reg .pred p; @p st.global.s32 [%0], 1; }" ::"l"(y +
                                                          threadIdx.x));  // expect: warning undefined-operand
}
__global__ void pointer_declared_as_output(int* y) {
  int* p = y + threadIdx.x;
  asm volatile("st.global.s32 [%0], 1;" : "=l"(p));  // expect: warning undefined-operand
}
__global__ void set_on_one_path(float* y, int n) {
  float x, doubled;
  if (threadIdx.x < n) x = y[threadIdx.x];
  asm volatile("add.f32 %0, %1, %1;" : "=f"(doubled) : "f"(x));
  if (threadIdx.x < n) y[threadIdx.x] = doubled;
}
__global__ void set_by_the_last_iteration(int* y, int n) {
  int previous, sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
    if (i > 0) asm("add.s32 %0, %0, %1;" : "+r"(sum) : "r"(previous));
    asm volatile("mov.u32 %0, %%clock;" : "=r"(previous));
  }
  y[threadIdx.x] = sum;
}
__global__ void parts_that_do_not_matter(unsigned* y, unsigned short low) {
  unsigned short high;
  unsigned pair, spare, zero;
  asm("mov.b32 %0, {%1, %2};" : "=r"(pair) : "h"(low), "h"(high));
  asm("prmt.b32 %0, %0, %1, 0x1010;" : "+r"(pair) : "r"(spare));
  asm("xor.b32 %0, %0, %0;" : "=r"(zero));
  y[threadIdx.x] = pair + zero;
}
__global__ void loop_inside_the_statement(int* y, int n) {
  int last;
  asm("{ .reg .pred p; .reg .s32 i; mov.s32 i, 0;\n"
      "again: add.s32 i, i, 1; setp.lt.s32 p, i, %1; @p bra again; mov.s32 %0, i; }"
      : "=r"(last)
      : "r"(n));
  y[threadIdx.x] = last;
}

__global__ void carry_dropped_as_unused(unsigned* y, uint2 a, uint2 b) {
  unsigned low, high;
  asm("add.cc.u32 %0, %1, %2;" : "=r"(low) : "r"(a.x), "r"(b.x));
  asm("addc.u32 %0, %1, %2;" : "=r"(high) : "r"(a.y), "r"(b.y));  // expect: warning undefined-operand
  y[threadIdx.x] = high;
}
__global__ void carry_between_volatile_statements(unsigned* y, uint2 a, uint2 b) {
  unsigned low, high;
  asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(low) : "r"(a.x), "r"(b.x));
  asm volatile("addc.u32 %0, %1, %2;" : "=r"(high) : "r"(a.y), "r"(b.y));
  y[threadIdx.x] = high;
}
__global__ void first_step_lacks_cc(uint2* y, uint2 a) {
  asm("sub.u32 %0, %0, 1; subc.u32 %1, %1, 0;" : "+r"(a.x), "+r"(a.y));  // expect: warning undefined-operand
  y[threadIdx.x] = a;
}
__global__ void chain_that_nothing_starts(unsigned* y, int n) {
#pragma unroll 1
  for (unsigned* limb = y + threadIdx.x; n-- > 0; limb += 32)
    asm volatile("madc.lo.cc.u32 %0, %0, 3, 0;" : "+r"(*limb));  // expect: warning undefined-operand
}
__global__ void chain_started_before_the_loop(unsigned* y, int n) {
  asm volatile("add.cc.u32 %0, %0, 0;" : "+r"(n));
#pragma unroll 1
  for (unsigned* limb = y + threadIdx.x; n-- > 0; limb += 32)
    asm volatile("addc.cc.u32 %0, %0, 1;" : "+r"(*limb));
}
__device__ __noinline__ unsigned plus_carry(unsigned x) {
  asm volatile("addc.u32 %0, %0, 0;" : "+r"(x));  // expect: warning undefined-operand
  return x;
}
__global__ void carry_across_a_call(uint2* y, uint2 a) {
  asm volatile("add.cc.u32 %0, %0, 1;" : "+r"(a.x));
  y[threadIdx.x] = {a.x, plus_carry(a.y)};
}
__global__ void the_compilers_own_carries(__int128* y, __int128 a) { y[threadIdx.x] += a; }
